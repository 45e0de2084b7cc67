package page

import (
	"cmp"
	"errors"
	"fmt"
	"mime"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"mvdan.cc/sh/v3/syntax"

	"github.com/skilltail/skilltail/internal/base/output"
	"github.com/skilltail/skilltail/internal/centre/catalog"
)

const (
	maxDownloadRows = 100_000
	maxOffset       = 1_000_000_000
)

// takeView removes one table's parameters, whose names start with prefix, and
// returns what they say.
func takeView(params url.Values, prefix string) (catalog.TableView, error) {
	var faults []error
	take := func(name string) string {
		values := params[prefix+name]
		delete(params, prefix+name)
		if len(values) > 1 {
			faults = append(faults, fmt.Errorf("%s takes one value, and has %d", prefix+name, len(values)))
		}
		return cmp.Or(values...)
	}
	number := func(name string, least, most int) int {
		if !params.Has(prefix + name) {
			return 0
		}
		n, err := strconv.Atoi(take(name))
		if err != nil || n < least || n > most {
			faults = append(faults, fmt.Errorf("%s must be a number from %d to %d", prefix+name, least, most))
		}
		return n
	}
	view := catalog.TableView{
		Sort: take("sort"), Search: strings.TrimSpace(take("search")),
		Offset: number("offset", 0, maxOffset), Limit: number("limit", 1, maxRows),
	}
	return view, errors.Join(faults...)
}

// download is an answer that is sent as a CSV file.
type download struct {
	name   string
	result *catalog.Result
}

// write says in the file's name when it holds only some of the rows, or had
// nothing to look at, since a remark inside would be read as a row.
func (d download) write(w http.ResponseWriter) {
	name := d.name
	if d.result.NoData != "" {
		name += "-no-data"
		d.result.Rows.Rows, d.result.Total = nil, 0
		w.Header().Set("X-No-Data", d.result.NoData)
	}
	if rows := len(d.result.Rows.Rows); int64(rows) < d.result.Total {
		name += fmt.Sprintf("-only-%d-of-%d-rows", rows, d.result.Total)
	}
	w.Header().Set("Content-Type", "text/csv; charset=utf-8")
	w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": name + ".csv"}))
	w.Header().Set("X-Total-Count", strconv.FormatInt(d.result.Total, 10))
	_ = d.result.Rows.Write(w, output.CSV) // fails only if the client has gone
}

// reportCommand returns the command that prints every row of a view, or nothing
// if a value can't be written in a shell. params gives the range as it was typed.
func (a *api) reportCommand(query *catalog.Query, selection catalog.Selection, params url.Values) string {
	words := []string{"skilltail", "report", query.Name}
	add := func(flag, value string) {
		if value != "" {
			words = append(words, flag, value)
		}
	}
	add("--since", withZone(params.Get("from")))
	add("--until", withZone(params.Get("to")))
	for _, variable := range catalog.Variables() {
		for _, value := range selection.Values[variable.Name] {
			words = append(words, "--"+strings.ReplaceAll(variable.Name, "_", "-"), value)
		}
	}
	view := selection.Tables[query.Name]
	add("--search", view.Search)
	add("--sort", view.Sort)
	add("--data", a.dataDir)
	add("--format", "csv")
	for i, word := range words {
		var err error
		if words[i], err = syntax.Quote(word, syntax.LangBash); err != nil {
			return ""
		}
	}
	return strings.Join(words, " ")
}

// pointAtStore adds --data to the commands in a result's cells that read the
// store. The others are for the machines that the row is about.
func (a *api) pointAtStore(query *catalog.Query, result *catalog.Result) {
	dir, err := syntax.Quote(a.dataDir, syntax.LangBash)
	if a.dataDir == "" || err != nil {
		return
	}
	for _, row := range result.Rows.Rows {
		for i, column := range query.Columns {
			command, _ := row[i].(string)
			readsStore := strings.HasPrefix(command, "skilltail compare ") || strings.HasPrefix(command, "skilltail report ")
			if column.Unit == catalog.Command && readsStore {
				row[i] = command + " --data " + dir
			}
		}
	}
}

// withZone makes a date mean the same in every terminal, and leaves an age as it is.
func withZone(when string) string {
	if day, err := time.Parse(time.DateOnly, when); err == nil {
		return day.Format(time.RFC3339)
	}
	return when
}
