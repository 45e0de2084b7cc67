package check

import (
	"encoding/xml"
	"fmt"
	"io"

	"github.com/skilltail/skilltail/internal/base/safetext"
)

type junitCounts struct {
	Tests    int `xml:"tests,attr"`
	Failures int `xml:"failures,attr"`
	Errors   int `xml:"errors,attr"`
	Skipped  int `xml:"skipped,attr"`
}

type junitSuites struct {
	XMLName xml.Name `xml:"testsuites"`
	Name    string   `xml:"name,attr"`
	junitCounts
	Suites []junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	Name      string `xml:"name,attr"`
	Timestamp string `xml:"timestamp,attr"`
	junitCounts
	Cases []junitCase `xml:"testcase"`
}

type junitCase struct {
	Class   string        `xml:"classname,attr"`
	Name    string        `xml:"name,attr"`
	Failure *junitMessage `xml:"failure"`
	Skipped *junitMessage `xml:"skipped"`
}

type junitMessage struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// WriteJUnit prints a test suite for each verdict. A constraint that is not yet
// known is a skipped test.
func (r *Report) WriteJUnit(w io.Writer) error {
	all := junitSuites{Name: "skilltail check"}
	for _, v := range r.Verdicts {
		// CI systems merge cases of one class and name, so the class names the session.
		name := safetext.Line(fmt.Sprintf("%s (%s %s)", v.Contest, v.Agent, v.Session))
		suite := junitSuite{Name: name, Timestamp: v.StartedAt.UTC().Format("2006-01-02T15:04:05")}
		for _, t := range v.tests() {
			c := junitCase{Class: name, Name: safetext.Line(t.name)}
			message := &junitMessage{safetext.Line(t.result), safetext.Line(fmt.Sprintf("%s: %s, in %s", t.label, t.result, name))}
			switch t.status {
			case failed:
				c.Failure = message
				suite.Failures++
			case undecided:
				c.Skipped = message
				suite.Skipped++
			}
			suite.Cases = append(suite.Cases, c)
		}
		suite.Tests = len(suite.Cases)
		all.Tests, all.Failures, all.Skipped = all.Tests+suite.Tests, all.Failures+suite.Failures, all.Skipped+suite.Skipped
		all.Suites = append(all.Suites, suite)
	}
	encoded, err := xml.MarshalIndent(all, "", "  ")
	if err == nil {
		_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, encoded)
	}
	return err
}
