package doctor

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"net/url"
	"strings"
	"unicode"

	"github.com/skilltail/skilltail/internal/base/output"
	"github.com/skilltail/skilltail/internal/base/paths"
	"github.com/skilltail/skilltail/internal/judge/policy"
)

// likelyRival stands for a suggestion in formats that have one kind of row.
const likelyRival = "likely-rival"

type object = map[string]any

// WriteSARIF prints the findings as SARIF 2.1.0, and the suggestions as notes.
// Version is the program's own.
func (r *Report) WriteSARIF(w io.Writer, version string) error {
	descriptors := []object{sarifRule(likelyRival, Note, "Two skills may do the same job", "Declare a contest, or list the pair under not_rivals.")}
	for _, info := range rules {
		descriptors = append(descriptors, sarifRule(string(info.rule), info.severity, info.summary, info.remedy))
	}
	results := []object{}
	for _, f := range r.Findings {
		// Code scanning services refuse a result with no place.
		file := cmp.Or(f.File, paths.Join(r.Repo, policy.FileName))
		results = append(results, r.sarifResult(string(f.Rule), f.Severity, strings.TrimSpace(f.Message+". "+f.agentsSentence()), file, f.Line))
	}
	files := map[string]string{}
	for _, s := range r.Skills {
		files[s.Dir] = s.File
	}
	for _, pair := range r.distinctRivals() {
		message := fmt.Sprintf("%s may do the same job as %s: %s.", pair.AName, r.short(pair.B), pair.Reason)
		results = append(results, r.sarifResult(likelyRival, Note, message, files[pair.A], 0))
	}
	return output.WriteJSON(w, object{
		"$schema": "https://json.schemastore.org/sarif-2.1.0.json",
		"version": "2.1.0",
		"runs": []object{{
			"tool":    object{"driver": object{"name": "skilltail", "version": version, "rules": descriptors}},
			"results": results,
		}},
	})
}

func sarifRule(id string, level Severity, summary, remedy string) object {
	return object{
		"id": id, "shortDescription": object{"text": summary}, "help": object{"text": remedy},
		"fullDescription":      object{"text": summary + ". " + remedy},
		"defaultConfiguration": object{"level": level},
	}
}

func (r *Report) sarifResult(rule string, level Severity, message, file string, line int) object {
	location := object{"uri": (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(file, "/")}).String()}
	if rel, ok := r.inRepository(file); ok {
		location = object{"uri": (&url.URL{Path: rel}).String(), "uriBaseId": "%SRCROOT%"}
	}
	// Lines and sizes change with every edit, so they are no part of what makes a finding the same.
	words := strings.FieldsFunc(message, unicode.IsDigit)
	fingerprint := sha256.Sum256(fmt.Appendf(nil, "%s %s %q", rule, location["uri"], words))
	// In a SARIF message, brackets make a link and braces a placeholder.
	message = strings.NewReplacer(`[`, `\[`, `]`, `\]`, `{`, `{{`, `}`, `}}`).Replace(message)
	return object{
		"ruleId": rule, "level": level, "message": object{"text": message},
		"partialFingerprints": object{"skilltailFinding/v1": hex.EncodeToString(fingerprint[:16])},
		"locations":           []object{{"physicalLocation": object{"artifactLocation": location, "region": object{"startLine": max(line, 1)}}}},
	}
}

// inRepository returns a file's path from the repository's root. It follows links that
// stay inside, since code scanning can't show a result behind one.
func (r *Report) inRepository(file string) (string, bool) {
	root, rootErr := r.disk.Real(r.Repo)
	target, targetErr := r.disk.Real(file)
	if rel, inside := paths.Within(root, target); inside && rootErr == nil && targetErr == nil {
		return rel, true
	}
	return paths.Within(r.Repo, file)
}
