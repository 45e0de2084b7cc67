package jsonedit

import (
	"encoding/json"
	"fmt"
	"slices"
)

// Set gives the member at a path of keys a string, and adds the objects that lead to it.
func (d *Document) Set(keys []string, value string) error {
	found, err := d.findOrAdd(keys, value)
	if found == nil {
		return err
	}
	encoded, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return d.Load(d.Text[:found.Value] + string(encoded) + d.Text[found.End:])
}

// Include makes the list at a path of keys hold a string.
func (d *Document) Include(keys []string, item string) error {
	list, err := d.findOrAdd(keys, []string{item})
	if list == nil {
		return err
	}
	var items []any
	if d.Raw(list)[0] != '[' || json.Unmarshal(d.Raw(list), &items) != nil {
		return d.ErrorAt(list.Value, fmt.Sprintf("%q is not a list", list.Key))
	}
	if slices.Contains(items, any(item)) {
		return nil
	}
	return d.Add(list, "", item)
}

// AddMissing gives the member at a path of keys a value, unless it has one.
func (d *Document) AddMissing(keys []string, value any) error {
	_, err := d.findOrAdd(keys, value)
	return err
}

// findOrAdd returns the member at a path of keys. Where there is none, it adds value and returns nil.
func (d *Document) findOrAdd(keys []string, value any) (*Node, error) {
	at := d.Root
	for i, key := range keys {
		if d.Raw(at)[0] != '{' {
			return nil, d.ErrorAt(at.Value, fmt.Sprintf("this is not an object, so it can't hold %q", key))
		}
		if at.Member(key) == nil {
			for _, inner := range slices.Backward(keys[i+1:]) {
				value = map[string]any{inner: value}
			}
			return nil, d.Add(at, key, value)
		}
		at = at.Member(key)
	}
	return at, nil
}
