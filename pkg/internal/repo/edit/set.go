package edit

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"
)

// Set gives a path a value, by changing only those parts of the old value that differ. An anchor stays where it is, so
// its aliases take the new value too. An alias on the path is replaced by what it stood for.
func (f *File) Set(path Path, value any) error {
	wanted, err := asRead(value)
	if err != nil {
		return err
	}
	old, found := f.Get(path)
	if found && reflect.DeepEqual(old, wanted) {
		return nil
	}
	if parse(f.Text).hasChildrenAt(path) {
		oldFields, _ := old.(map[string]any)
		if fields, _ := wanted.(map[string]any); len(fields) > 0 && oldFields != nil {
			return f.setFields(path, oldFields, fields)
		}
		oldItems, _ := old.([]any)
		if items, _ := wanted.([]any); len(items) > 0 && oldItems != nil {
			return f.setItems(path, oldItems, items)
		}
	}
	return f.put(path, value)
}

// setFields adds before it removes, so that the map is never empty on the way.
func (f *File) setFields(path Path, old, wanted map[string]any) error {
	for _, key := range keysOf(wanted, nil) {
		if was, has := old[key]; !has || !reflect.DeepEqual(was, wanted[key]) {
			if err := f.Set(path.with(key), wanted[key]); err != nil {
				return err
			}
		}
	}
	for _, key := range keysOf(old, nil) {
		if _, stays := wanted[key]; !stays {
			if err := f.Remove(path.with(key)); err != nil {
				return err
			}
		}
	}
	return nil
}

// setItems first removes or inserts the items by which the lengths differ, so that the others keep their comments.
func (f *File) setItems(path Path, old, wanted []any) error {
	for len(old) > len(wanted) {
		i := firstDifference(old, wanted)
		if err := f.Remove(path.with(strconv.Itoa(i))); err != nil {
			return err
		}
		old = slices.Delete(old, i, i+1)
	}
	for i := firstDifference(old, wanted); len(old) < len(wanted) && i < len(old); i = firstDifference(old, wanted) {
		if !slices.ContainsFunc(wanted[i:], func(item any) bool { return isSameItem(item, old[i]) }) {
			break
		}
		old = slices.Insert(old, i, wanted[i])
		if !f.adopt(parse(f.Text).inserted(path.with(strconv.Itoa(i)), wanted[i]), path, old) {
			break // The items are then changed one by one.
		}
	}
	for i, item := range wanted {
		if err := f.Set(path.with(strconv.Itoa(i)), item); err != nil {
			return err
		}
	}
	return nil
}

// firstDifference returns the index at which two lists stop having the same items.
func firstDifference(a, b []any) (i int) {
	for i < min(len(a), len(b)) && isSameItem(a[i], b[i]) {
		i++
	}
	return i
}

// isSameItem knows an item by its name, if it has one.
func isSameItem(a, b any) bool {
	first, isNamed := Path{"name"}.in(a)
	second, _ := Path{"name"}.in(b)
	return reflect.DeepEqual(a, b) || (isNamed && reflect.DeepEqual(first, second))
}

// Remove takes a field out of its map, or an item out of its list. It does nothing if there is no such path.
func (f *File) Remove(path Path) error {
	if _, found := f.Get(path); !found {
		return nil
	}
	holder, _ := f.Get(path.parent())
	rest := withoutChild(holder, path.last())
	if f.adopt(parse(f.Text).without(path), path.parent(), rest) {
		return nil
	}
	if s := parse(f.Text).find(path); s.value == nil && len(children(s.holder)) > 0 { // It comes from a <<.
		return f.uneditable(path)
	}
	return f.put(path.parent(), rest)
}

// put writes a value anew. Where the path has no place of its own in the text, it writes the value's holder anew.
func (f *File) put(path Path, value any) error {
	doc := parse(f.Text)
	if f.adopt(doc.with(path, value), path, value) {
		return nil
	}
	if len(path) <= 1 || doc.hasChildrenAt(path.parent()) {
		return f.uneditable(path)
	}
	holder, _ := f.Get(path.parent())
	return f.put(path.parent(), withChild(holder, path.last(), value))
}

func (f *File) uneditable(path Path) error {
	return fmt.Errorf("%s: %s cannot be edited as it is written\n  write it with no anchor, tag or << in it", f.Name, path)
}

// adopt makes a text the file's, if that text can be read and has the wanted value at a path. The text may be nil.
func (f *File) adopt(text []byte, path Path, value any) bool {
	content, readErr := parseContent(f.Name, text)
	wanted, valueErr := asRead(value)
	got, found := path.in(content)
	if text == nil || readErr != nil || valueErr != nil || !found || !reflect.DeepEqual(got, wanted) {
		return false
	}
	f.Text = text
	return true
}

// asRead returns a value with the types that it has once it is written to a file and read back.
func asRead(value any) (any, error) {
	text, err := YAML(map[string]any{"value": value})
	if err != nil {
		return nil, err
	}
	content, err := parseContent("", text)
	return content["value"], err
}
