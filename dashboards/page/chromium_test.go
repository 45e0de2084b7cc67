package page

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"

	"github.com/skilltail/skilltail/internal/testkit/testenv"
)

// tab is a headless browser's tab on a page that the test serves.
type tab struct {
	t   *testing.T
	ctx context.Context
	url string
	// hanging makes the server hold every request for data without an answer.
	hanging atomic.Bool
	// mayFail lets requests fail without failing the test.
	mayFail atomic.Bool
}

func findChromium(t *testing.T) string {
	t.Helper()
	testenv.Slow(t, "drives a browser")
	for _, name := range []string{"google-chrome", "chromium", "chromium-browser", "chrome"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	if os.Getenv("CI") != "" {
		t.Fatal("Chromium is not on PATH")
	}
	t.Skip("Chromium is not on PATH")
	return ""
}

// openTab fails the test if the page ever logs an error or asks another server for anything.
func openTab(t *testing.T, config Config) *tab {
	t.Helper()
	home := t.TempDir()
	options := []chromedp.ExecAllocatorOption{
		chromedp.ExecPath(findChromium(t)), chromedp.Headless, chromedp.NoFirstRun, chromedp.DisableGPU, chromedp.WindowSize(1440, 900),
		chromedp.Env("HOME="+home, "XDG_CONFIG_HOME="+home, "XDG_CACHE_HOME="+home, "TZ=Asia/Tokyo"),
		chromedp.Flag("lang", "en-US"), chromedp.Flag("disable-dev-shm-usage", true), chromedp.Flag("password-store", "basic"),
		chromedp.Flag("use-mock-keychain", true), chromedp.Flag("disable-background-networking", true), chromedp.Flag("no-proxy-server", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"), chromedp.Flag("no-sandbox", os.Geteuid() == 0),
	}
	config.Listen, config.Logger = "127.0.0.1:0", testenv.Logger(t)
	handler, err := New(config)
	if err != nil {
		t.Fatal(err)
	}
	b := &tab{t: t}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if b.hanging.Load() && strings.HasPrefix(r.URL.Path, "/api/") {
			<-r.Context().Done()
			return
		}
		handler.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)

	ctx, endBrowser := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, endTab := chromedp.NewContext(ctx)
	var watchers sync.WaitGroup
	t.Cleanup(func() {
		_ = chromedp.Cancel(ctx) // asks the browser to leave; the next two lines make it
		endTab()
		endBrowser()
		watchers.Wait()
	})
	messages, requests := chromedp.Console(ctx), chromedp.Events(ctx, network.RequestWillBeSent)
	watchers.Go(func() {
		for message, err := range messages {
			if err != nil {
				return
			}
			signedOut := config.Token != "" && strings.Contains(message.Text, "401")
			failed := b.mayFail.Load() && strings.Contains(message.Text, "Failed to load resource")
			if !signedOut && !failed && (message.Type == "error" || message.Type == chromedp.ConsoleException) {
				t.Errorf("the console says: %s", message.Text)
			}
		}
	})
	watchers.Go(func() {
		for event, err := range requests {
			if err != nil {
				return
			}
			// Chromium draws a date field's own icon from a data: address.
			if !strings.HasPrefix(event.Request.URL, server.URL+"/") && !strings.HasPrefix(event.Request.URL, "data:") {
				t.Errorf("the page asked for %s", event.Request.URL)
			}
		}
	})
	b.ctx, b.url = ctx, server.URL+"/"
	return b
}

func (b *tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, time.Minute)
	defer cancel()
	if err := chromedp.Do(ctx, steps...); err != nil {
		b.t.Fatal(err)
	}
}

// text evaluates a JavaScript expression.
func (b *tab) text(expression string) string {
	b.t.Helper()
	text, err := chromedp.Run(b.ctx, chromedp.Evaluate[string]("String("+expression+")"))
	if err != nil {
		b.t.Fatalf("%s: %v", expression, err)
	}
	return text
}

func (b *tab) visit(address string) {
	b.t.Helper()
	b.do(chromedp.Navigate(b.url + address))
	b.see("body[data-state=live]", "")
}

// see waits until a visible element that matches the selector holds some text.
func (b *tab) see(selector, want string) {
	b.t.Helper()
	expression := fmt.Sprintf("[...document.querySelectorAll(%q)].some((e) => e.checkVisibility() && e.textContent.includes(%q))", selector, want)
	testenv.Eventually(b.t, fmt.Sprintf("%q in %s", want, selector), func() bool { return b.text(expression) == "true" })
}

// click clicks with the mouse on the first element that matches the selector and holds some text.
func (b *tab) click(selector, text string) {
	b.t.Helper()
	b.see(selector, text)
	b.do(chromedp.Click(chromedp.JSPath(fmt.Sprintf("[...document.querySelectorAll(%q)].find((e) => e.textContent.includes(%q))", selector, text))))
}

func (b *tab) count(selector string) string {
	b.t.Helper()
	return b.text(fmt.Sprintf("document.querySelectorAll(%q).length", selector))
}

// await waits until a JavaScript expression is true.
func (b *tab) await(expression string) {
	b.t.Helper()
	testenv.Eventually(b.t, expression, func() bool { return b.text(expression) == "true" })
}

// expect checks the value of a JavaScript expression now.
func (b *tab) expect(expression, want string) {
	b.t.Helper()
	if got := b.text(expression); got != want {
		b.t.Errorf("%s is %q; want %q", expression, got, want)
	}
}

// tap touches the middle of the first element that matches the selector.
func (b *tab) tap(selector string) {
	b.t.Helper()
	b.see(selector, "")
	var x, y float64
	middle := b.text(fmt.Sprintf(`((e) => {
		e.scrollIntoView({block: "center"});
		const box = e.getBoundingClientRect();
		return (box.left + box.width / 2) + " " + (box.top + box.height / 2);
	})(document.querySelector(%q))`, selector))
	if _, err := fmt.Sscan(middle, &x, &y); err != nil {
		b.t.Fatal(err)
	}
	b.do(chromedp.TapXY(x, y))
}
