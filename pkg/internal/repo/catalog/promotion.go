package catalog

import (
	"errors"
	"io/fs"
	"maps"
	"path"
	"reflect"
	"slices"
	"strings"
	"time"

	"hopwise.dev/hopwise/pkg/api"
)

// streamsDir is where streams are kept by convention. A file anywhere else is a stream if a cluster extends it.
const streamsDir = "streams"

// Promotion is the promotion field of one stream or cluster file.
type Promotion struct {
	// File and From are paths in the repository.
	File, From string
	Soak       time.Duration
	MaxSilent  int
	Carry      bool
	// Keep has checked paths.
	Keep  []string
	Place Place
}

// PromotionOf returns the promotion that is written in the file itself, or nil.
func (r *Repository) PromotionOf(file string) (*Promotion, error) {
	var faults report
	n, err := r.clusterTree(file)
	if err != nil {
		faults.addRead(file, err)
	}
	if n.get("promotion").isNull() {
		return nil, faults.err()
	}
	f := faults.root(n).key("promotion")
	spec := decode[api.Promotion](f)
	from, isInRepository := f.key("from").resolvePath(path.Dir(file), spec.From)
	if isInRepository {
		r.exists(f.key("from"), from)
	}
	f.key("soak").checkDuration(string(spec.Soak))
	if spec.MaxSilent < 0 {
		f.key("maxSilent").fail("maxSilent is below zero; give the number of clusters that may have no fresh report")
	}
	checkEach(f.key("keep"), spec.Keep, field.checkKept)
	if err := faults.err(); err != nil {
		return nil, err
	}
	soak, _ := time.ParseDuration(string(spec.Soak)) // The soak has been checked, or is empty.
	return &Promotion{File: file, From: from, Soak: soak, MaxSilent: spec.MaxSilent, Carry: spec.Carry, Keep: spec.Keep, Place: f.place}, nil
}

// fieldsWithParts are the fields of an entry in which a path of keep may go on, to a key or to an item's name.
var fieldsWithParts = []string{"values", "vars", "components", "checks", "actions", "rules"}

func (f field) checkKept(path string) {
	var known []string
	for entryField := range reflect.TypeFor[api.Entry]().Fields() {
		name, _, _ := strings.Cut(entryField.Tag.Get("json"), ",")
		known = append(known, name)
	}
	name, rest, goesOn := strings.Cut(path, ".")
	isNamedItem := name != "values" && name != "vars"
	switch {
	case name == "version":
		f.fail("keep cannot have version; to hold a version back, set it in the cluster's own file")
	case !slices.Contains(known, name):
		f.fail("keep has %s, and an entry has no field %s; write a path within an entry, as in values.replicas or patches",
			quote(path), quote(name))
	case goesOn && !slices.Contains(fieldsWithParts, name):
		f.fail("keep has %s, and %s can only be kept whole; write %[2]s", quote(path), name)
	case goesOn && (rest == "" || strings.ContainsAny(rest, "*[") || (isNamedItem && strings.Contains(rest, "."))):
		f.fail("keep has %s, which names no key or item; write it as in values.replicas or components.NAME, with no pattern or index",
			quote(path))
	}
}

// FilesWithPromotion lists, in order, the files that have a promotion.
func (r *Repository) FilesWithPromotion() ([]string, error) {
	layers, err := r.allLayers()
	layers.nodes = slices.DeleteFunc(layers.nodes, func(n *node) bool { return n.get("promotion").isNull() })
	return slices.Sorted(slices.Values(layers.files())), err
}

// Promotions returns the promotions that can be read. Lint reports the others.
func (r *Repository) Promotions() (promotions []*Promotion) {
	files, _ := r.FilesWithPromotion()
	for _, file := range files {
		if p, err := r.PromotionOf(file); err == nil {
			promotions = append(promotions, p)
		}
	}
	return promotions
}

// allLayers returns the cluster files, the files in streams/, and all the files that they extend. It skips a file that
// cannot be read, because loading a cluster reports that fault.
func (r *Repository) allLayers() (lineage, error) {
	clusters, err := r.clusterFiles()
	layers := lineage{repository: r, faults: &report{}, seen: map[string]bool{}}
	for _, file := range slices.Concat(slices.Collect(maps.Values(clusters))...) {
		layers.add(file, nil)
	}
	err = errors.Join(err, fs.WalkDir(r.files, streamsDir, func(file string, entry fs.DirEntry, err error) error {
		if _, isYAML := yamlStem(file); err == nil && isYAML && !entry.IsDir() {
			layers.add(file, nil)
		}
		return ignoreAbsence(err)
	}))
	return layers, err
}

// IsEarly reports whether the promotion waits for a cluster. A cluster that extends both From and File
// counts as later, not as early.
func (p *Promotion) IsEarly(c *Cluster) bool {
	return slices.Contains(c.Files, p.From) && !p.IsLater(c)
}

// IsLater reports whether a cluster extends the file that is promoted to.
func (p *Promotion) IsLater(c *Cluster) bool { return slices.Contains(c.Files, p.File) }

// Counterparts returns the entries that correspond to an entry of a later file: the entry with the same name and
// product, or else all entries of that product. Absent entries are left out.
func Counterparts(entries []*Entry, later *Entry) (found []*Entry) {
	for _, e := range entries {
		switch {
		case e.Spec.Product != later.Spec.Product || e.Spec.Absent:
		case e.Name == later.Name:
			return []*Entry{e}
		default:
			found = append(found, e)
		}
	}
	return found
}
