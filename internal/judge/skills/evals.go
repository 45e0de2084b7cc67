package skills

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/skilltail/skilltail/internal/base/disk"
	"github.com/skilltail/skilltail/internal/base/fault"
)

const (
	evalsFolder  = "evals"
	maxEvalFiles = 20
	maxEvalBytes = 256 << 10
	// triggerKey marks a trigger test, among evals of other kinds.
	triggerKey = "should_trigger"
)

// promptKeys are what authors call a test's prompt.
var promptKeys = []string{"query", "prompt", "input"}

// triggerTest is a prompt that, in its author's view, does or doesn't ask for a skill.
type triggerTest struct {
	prompt   string
	triggers bool
}

// triggerTests reads the files of a skill's evals folder that have any, and reports
// whether all could be read.
func (f *Finder) triggerTests(files []File) (tests []triggerTest, areWhole bool) {
	areWhole = true
	read := 0
	for _, file := range files {
		decode := evalDecoders[strings.ToLower(path.Ext(file.Rel))]
		if !isEval(file) || decode == nil || file.Size > maxEvalBytes || read == maxEvalFiles {
			continue
		}
		read++
		data, err := f.host.Disk.ReadFile(file.path, maxEvalBytes) // if it can't be read, the skill has no version
		areWhole = areWhole && err == nil
		text := disk.PlainText(data)
		if !bytes.Contains(text, []byte(triggerKey)) {
			continue
		}
		document, err := decode(text)
		if err != nil {
			f.report(fault.Fault{File: file.path, Cause: "its trigger tests can't be read, so requests are matched without them: " + err.Error()})
			areWhole = false
			continue
		}
		tests = appendTriggerTests(tests, document)
	}
	return tests, areWhole
}

func isEval(file File) bool { return strings.HasPrefix(file.Rel, evalsFolder+"/") }

var evalDecoders = map[string]func([]byte) (any, error){
	".json": decodeJSONValues, ".jsonl": decodeJSONValues, ".yaml": decodeYAML, ".yml": decodeYAML, ".csv": decodeCSV,
}

func decodeJSONValues(text []byte) (any, error) {
	var values []any
	for decoder := json.NewDecoder(bytes.NewReader(text)); ; {
		var value any
		err := decoder.Decode(&value)
		if errors.Is(err, io.EOF) {
			return values, nil
		}
		if err != nil {
			return nil, err
		}
		values = append(values, value)
	}
}

func decodeYAML(text []byte) (document any, err error) {
	err = yaml.Unmarshal(text, &document)
	return document, err
}

// decodeCSV gives each row as a mapping from the header's names.
func decodeCSV(text []byte) (any, error) {
	lines, err := csv.NewReader(bytes.NewReader(text)).ReadAll()
	if err != nil {
		return nil, err
	}
	var rows []any
	for _, line := range lines[1:] {
		row := map[string]any{}
		for i, name := range lines[0] {
			row[strings.TrimSpace(name)] = line[i]
		}
		rows = append(rows, row)
	}
	return rows, nil
}

// appendTriggerTests finds tests at any depth, since authors wrap their lists in many ways.
func appendTriggerTests(tests []triggerTest, value any) []triggerTest {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			tests = appendTriggerTests(tests, item)
		}
	case map[string]any:
		if test, ok := triggerTestOf(value); ok {
			return append(tests, test)
		}
		for _, key := range slices.Sorted(maps.Keys(value)) {
			if key == triggerKey || key == "should_not_trigger" {
				tests = appendListed(tests, value[key], triggerTest{triggers: key == triggerKey})
			} else {
				tests = appendTriggerTests(tests, value[key])
			}
		}
	}
	return tests
}

// triggerTestOf reads the form {"query": "...", "should_trigger": true}.
func triggerTestOf(fields map[string]any) (triggerTest, bool) {
	triggers, isFlag := fields[triggerKey].(bool)
	if text, isText := fields[triggerKey].(string); isText {
		parsed, err := strconv.ParseBool(strings.TrimSpace(text))
		triggers, isFlag = parsed, err == nil
	}
	return triggerTest{promptOf(fields), triggers}, isFlag
}

// appendListed reads the form {"should_trigger": ["...", "..."]}.
func appendListed(tests []triggerTest, list any, test triggerTest) []triggerTest {
	items, _ := list.([]any)
	for _, item := range items {
		test.prompt = promptOf(item)
		tests = append(tests, test)
	}
	return tests
}

func promptOf(item any) string {
	if fields, ok := item.(map[string]any); ok {
		for _, key := range promptKeys {
			if prompt, ok := fields[key].(string); ok {
				return prompt
			}
		}
	}
	prompt, _ := item.(string)
	return prompt
}
