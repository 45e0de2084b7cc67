package store

// The embedded engine can neither keep users nor replicate, so tests outside
// the package have it parse these statements.
var ReaderStatements = readerStatements

func ReplicatedStatements() (all []string) {
	for _, m := range migrations() {
		all = append(all, Layout{Cluster: "c", Replicated: true}.adapt(m.statements, "db")...)
	}
	return all
}
