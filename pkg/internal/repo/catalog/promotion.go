package catalog

import (
	"errors"
	"io/fs"
	"maps"
	"path"
	"slices"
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
	Place      Place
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
	if err := faults.err(); err != nil {
		return nil, err
	}
	soak, _ := time.ParseDuration(string(spec.Soak)) // The soak has been checked, or is empty.
	return &Promotion{File: file, From: from, Soak: soak, MaxSilent: spec.MaxSilent, Place: f.place}, nil
}

// FilesWithPromotion lists, in order, the files that have a promotion. It looks at the cluster files, all the files that
// they extend, and the files in streams/. It skips a file that cannot be read, because loading a cluster reports that fault.
func (r *Repository) FilesWithPromotion() ([]string, error) {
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
	layers.nodes = slices.DeleteFunc(layers.nodes, func(n *node) bool { return n.get("promotion").isNull() })
	return slices.Sorted(slices.Values(layers.files())), err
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
