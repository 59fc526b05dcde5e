// Package carry edits a stream so that one of its entries says what an earlier stream's entry says. It is pure.
package carry

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/plan/content"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
	"hopwise.dev/hopwise/pkg/internal/repo/edit"
)

// Side is an entry in one state of the repository.
type Side struct {
	Index *content.Index
	// Entry is nil if the stream has no such entry.
	Entry *catalog.Entry
}

// Content returns what the entry is made of.
func (s Side) Content() *content.Entry { return s.Index.Entry(s.Entry) }

// Request says what to carry.
type Request struct {
	// File is the later stream, which is edited. Name is the entry's name there.
	File *edit.File
	Name string
	// Version is for an entry that the later stream does not have yet.
	Version      string
	Early, Later Side
	Keep         content.Keep
	// TimesNamed is that of the later side's repository.
	TimesNamed func() map[string]int
}

type carrier struct {
	Request
	// inherited has the files that the later stream extends. What they say need not move.
	inherited []string
	differing []string
	// folder holds the copies.
	folder string
	files  map[string][]byte
}

// Entry edits the request's file. It returns the other files that change, with nil for one that is to be removed. It does
// not check the result: what the stream inherits may keep the two entries apart.
func Entry(request Request) (map[string][]byte, error) {
	stream, err := request.Later.Index.Stream(request.File.Name)
	if err != nil {
		return nil, err
	}
	dir, base := path.Split(request.File.Name)
	c := &carrier{
		Request: request, inherited: stream.Files[:len(stream.Files)-1], files: map[string][]byte{},
		folder: path.Join(dir, "_carried", strings.TrimSuffix(base, path.Ext(base)), request.Name),
	}
	c.Keep = c.Keep.Between(c.Early.Content(), c.Later.Content())
	c.differing = content.Lacking(c.Early.Content(), c.Later.Content(), c.Keep)
	steps := []func() error{c.addEntry, c.carryValues, c.carryValuesFor, c.carryVariables}
	for _, list := range slices.Concat([]string{"patches", "images"}, content.NamedLists) {
		steps = append(steps, func() error { return c.carryList(list) })
	}
	for _, step := range append(steps, c.removeUnnamedCopies) {
		if err := step(); err != nil {
			return nil, err
		}
	}
	return c.files, nil
}

// differs reports whether anything at or under a path has to move.
func (c *carrier) differs(path string) bool {
	return slices.ContainsFunc(c.differing, content.Keep{path}.Has)
}

// addEntry writes the fields of a new entry that never move afterwards, as they say where and how it is installed.
func (c *carrier) addEntry() error {
	if c.Later.Entry != nil {
		return nil
	}
	early := c.Early.Entry.Spec
	entry := api.Entry{
		Version: c.Version, Namespace: unlessKept(c.Keep, "namespace", early.Namespace),
		ReleaseName:    unlessKept(c.Keep, "releaseName", early.ReleaseName),
		ValuesFrom:     unlessKept(c.Keep, "valuesFrom", early.ValuesFrom),
		VarsFrom:       unlessKept(c.Keep, "varsFrom", early.VarsFrom),
		OnFailure:      unlessKept(c.Keep, "onFailure", early.OnFailure),
		Settle:         unlessKept(c.Keep, "settle", early.Settle),
		ServiceAccount: unlessKept(c.Keep, "serviceAccount", early.ServiceAccount),
	}
	if early.Product != c.Name {
		entry.Product = early.Product
	}
	return c.File.Set(edit.EntryPath(c.Name), entry)
}

func unlessKept[T any](keep content.Keep, field string, value T) (moved T) {
	if keep.Has(field) {
		return moved
	}
	return value
}

// setField sets a field of the entry, or removes it if it is to be empty.
func (c *carrier) setField(field string, value any, isEmpty bool) error {
	if isEmpty {
		return c.File.Remove(edit.EntryPath(c.Name, field))
	}
	return c.File.Set(edit.EntryPath(c.Name, field), value)
}

// written returns a field as the later stream's own file has it.
func written[T any](c *carrier, field string) T {
	value, _ := c.File.Get(edit.EntryPath(c.Name, field))
	typed, _ := value.(T)
	return typed
}

func (c *carrier) carryVariables() error {
	early := c.Early.Entry.Spec
	if c.differs("substitute") {
		if err := c.File.Set(edit.EntryPath(c.Name, "substitute"), early.Substitute); err != nil {
			return err
		}
	}
	if !c.differs("vars") {
		return nil
	}
	vars := maps.Collect(maps.All(written[map[string]any](c, "vars")))
	for _, path := range c.differing {
		if name, isVariable := strings.CutPrefix(path, "vars."); isVariable {
			delete(vars, name)
			if value, has := early.Vars[name]; has {
				vars[name] = value
			}
		}
	}
	return c.setField("vars", vars, len(vars) == 0)
}

// carryList moves a list. The later stream's own items stay if they are kept, are guards, or are the same already.
func (c *carrier) carryList(list string) error {
	if !c.differs(list) {
		return nil
	}
	own := written[[]any](c, list)
	isNamed := slices.Contains(content.NamedLists, list)
	var moved []any
	for i, item := range c.Early.Entry.Items(list) {
		name := cmp.Or(item.Name, strconv.Itoa(i+1))
		if isNamed {
			name = keyOf(item.Value(path.Clean))
			at := slices.IndexFunc(own, func(other any) bool { return keyOf(other) == name })
			if at >= 0 && !c.differs(list+"."+name) {
				moved = append(moved, own[at])
			}
			own = slices.DeleteFunc(own, func(other any) bool { return keyOf(other) == name })
		}
		staysAsItIs := isNamed && !c.differs(list+"."+name)
		if staysAsItIs || slices.Contains(c.inherited, item.File) {
			continue
		}
		value, err := c.withCopies(item, list+"-"+name)
		if err != nil {
			return err
		}
		moved = append(moved, value)
	}

	own = slices.DeleteFunc(own, func(item any) bool { return !isNamed || c.differs(list+"."+keyOf(item)) })
	items := slices.Concat(moved, own)
	if slices.Contains(content.Guards, list) {
		items = slices.Concat(own, moved) // A backup comes before whatever is carried.
	}
	return c.setField(list, items, len(items) == 0)
}

// keyOf returns what tells an item of a named list from the others.
func keyOf(item any) string {
	fields, _ := item.(map[string]any)
	name, _ := fields["name"].(string)
	return cmp.Or(name, object.DigestOf(item))
}
