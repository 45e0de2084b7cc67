package alert

import (
	"encoding/json"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/skilltail/skilltail/internal/centre/embedded"
	"github.com/skilltail/skilltail/internal/testkit/catalogtest"
	"github.com/skilltail/skilltail/internal/testkit/testenv"
)

// startAlertmanager runs a real, empty one on address, and returns how to stop it.
func startAlertmanager(t *testing.T, address string) (stop func()) {
	program, err := exec.LookPath("prometheus-alertmanager")
	if err != nil {
		program, err = exec.LookPath("alertmanager")
	}
	if err != nil && os.Getenv("CI") == "" {
		t.Skip("install prometheus-alertmanager to run this test")
	} else if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	config := filepath.Join(dir, "config.yml")
	if err := os.WriteFile(config, []byte("route: {receiver: none}\nreceivers: [{name: none}]\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	cmd := exec.Command(program, "--config.file="+config, "--storage.path="+dir, "--web.listen-address="+address, "--cluster.listen-address=")
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	stop = func() { _, _ = cmd.Process.Kill(), cmd.Wait() }
	t.Cleanup(stop)
	testenv.Eventually(t, "Alertmanager to start", func() bool {
		_, err := activeSpikes(address)
		return err == nil
	})
	return stop
}

func activeSpikes(address string) (alerts []postableAlert, err error) {
	response, err := http.Get("http://" + address + "/api/v2/alerts?filter=alertname%3Dshadowing-spike")
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	err = json.NewDecoder(response.Body).Decode(&alerts)
	return alerts, err
}

func freeAddress(t *testing.T) string {
	address, err := embedded.FreeAddress()
	if err != nil {
		t.Fatal(err)
	}
	return address
}

func TestEveryAlertmanagerIsToldWhileOneIsDown(t *testing.T) {
	first, second := freeAddress(t), freeAddress(t)
	startAlertmanager(t, second)
	w, began := newWorld(t), time.Now().Add(-time.Minute)
	w.rollout("deploy", 5, began)
	config := w.config()
	config.AlertmanagerURL = "http://" + first + ", http://" + second
	e := start(t, config)
	wantSpikes := func(want int, members ...string) {
		t.Helper()
		for range missesToResolve {
			e.step(t.Context(), time.Now())
		}
		for _, member := range members {
			if alerts, err := activeSpikes(member); err != nil || len(alerts) != want {
				t.Fatalf("%s has %+v, %v; want %d", member, alerts, err, want)
			}
		}
	}
	wantSpikes(1, second)

	startAlertmanager(t, first)
	wantSpikes(1, first, second)

	w.session(0, "deploy", began.Add(time.Second))
	w.flush()
	wantSpikes(0, first, second)
}

func TestAlertmanagersAddresses(t *testing.T) {
	for list, want := range map[string]int{"": 0, "http://a": 1, "http://me:p,w@a:9093": 1, "http://me:p,w@a/,https://b/am, http://c": 3} {
		if got, err := len(alertmanagers(list, "")), checkAlertmanagers(list); got != want || err != nil {
			t.Errorf("%q names %d members, %v; want %d", list, got, err, want)
		}
	}
	for _, list := range []string{"http://SECRET,b", "http://a/,SECRET:9093", "http://a,ftp://SECRET", "http://a,", ",http://a"} {
		if err := checkAlertmanagers(list); err == nil || strings.Contains(err.Error(), "SECRET") {
			t.Errorf("%q gives %v", list, err)
		}
	}
}

func TestRealAlertmanager(t *testing.T) {
	address := freeAddress(t)
	stop := startAlertmanager(t, address)

	w, skill, began := newWorld(t), catalogtest.Hostile, time.Now().Add(-time.Minute)
	w.rollout(skill, 5, began)
	config := w.config()
	config.AlertmanagerURL = "http://" + address + "/"
	e := start(t, config)
	wantSpike := func() {
		t.Helper()
		e.step(t.Context(), time.Now())
		alerts, err := activeSpikes(address)
		if err != nil || len(alerts) != 1 {
			t.Fatalf("alerts: %+v, %v", alerts, err)
		}
		got := alerts[0]
		if got.Labels["skill"] != skill || got.Labels["severity"] != "critical" ||
			!strings.Contains(got.Annotations["summary"], "~/"+skill+" newly hides p/"+skill) ||
			!strings.Contains(got.Annotations["description"], "rename it") || !strings.HasPrefix(got.GeneratorURL, config.PageURL) {
			t.Errorf("alert: %+v", got)
		}
	}
	wantSpike()

	stop()
	startAlertmanager(t, address)
	wantSpike()

	w.session(0, skill, began.Add(time.Second))
	w.flush()
	for range missesToResolve {
		e.step(t.Context(), time.Now())
	}
	if alerts, err := activeSpikes(address); err != nil || len(alerts) != 0 {
		t.Errorf("after the remedy: %+v, %v", alerts, err)
	}
}
