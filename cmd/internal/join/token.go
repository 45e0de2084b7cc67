package join

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"
	"unicode"

	"github.com/skilltail/skilltail/cmd/internal/config"
	"github.com/skilltail/skilltail/internal/base/disk"
	"github.com/skilltail/skilltail/internal/bus/invite"
)

const (
	tokenVariable = "join-token"
	maxTokenBytes = 1 << 20
	// stdinWait is for a pipe that nobody asked to be read: a job's may never close.
	stdinWait = 5 * time.Second
)

var errNoToken = errors.New(`give the token from "skilltail invite": as an argument, with --file, on stdin, or in ` +
	config.VariableName(tokenVariable))

// ReadToken returns the token in the arguments, else in file, else in its
// variable, else on stdin. The argument "-" stands for stdin. No error quotes
// what was given.
func ReadToken(ctx context.Context, arguments []string, file string, stdin io.Reader) (_ invite.Token, err error) {
	// A token that was pasted with spaces comes as several arguments.
	text := strings.Join(arguments, " ")
	switch {
	case text != "" && file != "":
		err = errors.New("give the token as an argument or with --file, not both")
	case text == "-", file == "-":
		text, err = readAll(ctx, stdin)
	case file != "":
		text, err = readFile(ctx, file)
	case text == "":
		text = config.Variable(tokenVariable)
		if text == "" && !isDevice(stdin) {
			brief, cancel := context.WithTimeoutCause(ctx, stdinWait, errNoToken)
			defer cancel()
			text, err = readAll(brief, stdin)
		}
	}
	if err != nil {
		return invite.Token{}, err
	}
	if text = unwrap(text); text == "" {
		return invite.Token{}, errNoToken
	}
	return invite.Parse(text)
}

// unwrap takes off what shells, chats and mail programs add, and the command if that was pasted too.
func unwrap(text string) string {
	text = strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.White_Space, unicode.Quotation_Mark, unicode.Cf) || strings.ContainsRune("`\\<>$", r) {
			return -1
		}
		return r
	}, text)
	return strings.TrimSuffix(strings.TrimPrefix(text, "skilltailjoin"), ".")
}

func readFile(ctx context.Context, name string) (string, error) {
	file, err := os.Open(name)
	if err != nil {
		// The name may be the token by mistake.
		return "", fmt.Errorf("--file: %w; name a file that holds the token", disk.Cause(err))
	}
	defer file.Close()
	return readAll(ctx, file)
}

func readAll(ctx context.Context, from io.Reader) (string, error) {
	var data []byte
	done := make(chan error, 1)
	go func() {
		var err error
		data, err = io.ReadAll(io.LimitReader(from, maxTokenBytes))
		done <- err
	}()
	select {
	case <-ctx.Done():
		return "", context.Cause(ctx)
	case err := <-done:
		if err != nil {
			return "", fmt.Errorf("read the token: %w", err)
		}
		return string(disk.PlainText(data)), nil
	}
}

// isDevice is true for a terminal, and for the null device.
func isDevice(stdin io.Reader) bool {
	file, ok := stdin.(*os.File)
	if !ok {
		return false
	}
	info, err := file.Stat()
	return err != nil || info.Mode()&os.ModeCharDevice != 0
}
