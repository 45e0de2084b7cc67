package shell

import "strings"

// An object is a value of PowerShell. Most are just text.
type object struct {
	text string
	kind objectKind
	// inList tells the only item of a list from a string, to which + appends text.
	inList bool
	// unordered is set for the items of a list whose order can't be told.
	unordered bool
	// fields are a table's values, by their keys in lower case.
	fields map[string][]object
	// keys are a table's keys as they were written.
	keys  []object
	block *node
	// truth is the outcome of the test that made the object.
	truth *status
}

type objectKind uint8

const (
	textObject objectKind = iota
	// The text of a file or a folder is its full path.
	fileObject
	folderObject
	typeObject
	// A match is what Select-String finds in a file. It is shown as NAME:NUMBER:LINE.
	matchObject
)

func texts(list ...string) []object {
	objects := make([]object, len(list))
	for i, text := range list {
		objects[i].text = text
	}
	return objects
}

func textsOf(objects []object) []string {
	list := make([]string, len(objects))
	for i, o := range objects {
		list[i] = o.text
	}
	return list
}

func textOf(objects []object) string { return strings.Join(textsOf(objects), " ") }

// blurred is some unknown value made of objects.
func blurred(objects []object) []object { return texts(blur(textOf(objects))) }

func tested(s status) []object { return []object{{text: unknown, truth: &s}} }

func truthOf(objects []object) status {
	switch {
	case len(objects) == 0:
		return certainly(false)
	case objects[0].truth != nil:
		return *objects[0].truth
	case !known(objects[0].text):
		return status{opaque: true}
	}
	return certainly(objects[0].text != "")
}
