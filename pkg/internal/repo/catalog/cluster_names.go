package catalog

import (
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"hopwise.dev/hopwise/pkg/internal/repo/yamlfile"
)

// ClusterNames lists the clusters in order. A file in a subfolder is named by
// its path, as in eu/prod. Files that a cluster names, as for its patches or values, are left out,
// and so are files and folders whose names start with _ or a dot, and the manifests in a subfolder.
func (r *Repository) ClusterNames() ([]string, error) {
	names, err := r.clusterNames()
	return slices.Clone(names), err
}

// findClusterFiles maps each cluster's name to its files. A name has two files if both .yaml and .yml are used.
func (r *Repository) findClusterFiles() (map[string][]string, error) {
	files := map[string][]string{}
	err := fs.WalkDir(r.files, clustersDir, func(file string, entry fs.DirEntry, err error) error {
		if err != nil {
			return ignoreAbsence(err)
		}
		hidden := strings.IndexAny(entry.Name(), "._") == 0
		if hidden && entry.IsDir() {
			return fs.SkipDir
		}
		if name, isYAML := yamlStem(strings.TrimPrefix(file, clustersDir+"/")); isYAML && !hidden && !entry.IsDir() {
			files[name] = append(files[name], file)
		}
		return nil
	})
	return files, err
}

func (r *Repository) findClusterNames() ([]string, error) {
	files, err := r.clusterFiles()
	// A file's faults are reported when its cluster is asked for.
	layers := lineage{repository: r, faults: &report{}, seen: map[string]bool{}}
	for _, file := range slices.Concat(slices.Collect(maps.Values(files))...) {
		layers.add(file, nil)
	}
	named := layers.timesNamed()
	return slices.DeleteFunc(slices.Sorted(maps.Keys(files)), func(name string) bool {
		file := files[name][0]
		if path.Dir(file) != clustersDir && r.isManifest(file) {
			return true
		}
		for named[file] == 0 && path.Dir(file) != clustersDir {
			file = path.Dir(file)
		}
		return named[file] > 0
	}), err
}

// isManifest reports whether a file has Kubernetes objects or a kustomization, as those that Flux keeps under clusters/NAME/.
func (r *Repository) isManifest(file string) bool {
	if path.Base(path.Dir(file)) == "flux-system" { // Its files may be empty until Flux is bootstrapped.
		return true
	}
	stem, _ := yamlStem(path.Base(file))
	if n, err := r.clusterTree(file); err == nil {
		return stem == "kustomization" && n.get("products") == nil
	}
	data, _ := yamlfile.Read(r.files, file) // A fault is reported when its cluster is asked for.
	roots, _ := yamlfile.Parse(file, data)
	if len(roots) == 0 {
		return false
	}
	first := newNode(roots[0], Place{File: file})
	apiVersion := first.get("apiVersion").text()
	return apiVersion != "" && !strings.HasPrefix(apiVersion, "hopwise") && first.get("products") == nil
}

// pickCluster completes a name that is empty, or lacks its subfolder.
func (r *Repository) pickCluster(name string) (string, error) {
	if files, err := r.clusterFiles(); err != nil || files[name] != nil {
		return name, err
	}
	known, err := r.clusterNames()
	matches := slices.DeleteFunc(slices.Clone(known), func(full string) bool { return name != "" && path.Base(full) != name })
	switch {
	case err != nil:
		return "", err
	case len(matches) == 1:
		return matches[0], nil
	case len(known) == 0:
		return "", Errors{{
			Message: "there is no cluster file",
			Remedy:  "add " + clustersDir + "/NAME.yaml, which says what a cluster runs",
		}}
	case len(matches) == 0:
		return "", Errors{{Message: "there is no cluster " + quote(name) + " in " + clustersDir + "/", Remedy: Suggest(name, known)}}
	}
	return "", Errors{{Message: "there are several clusters: " + list(matches), Remedy: "name one with --cluster"}}
}

// Clusters returns every cluster, in order. It fails if there is none, or if one cannot be read.
func (r *Repository) Clusters() ([]*Cluster, error) {
	names, err := r.ClusterNames()
	if len(names) == 0 {
		names = []string{""} // Reading that says that there is no cluster file.
	}
	clusters := make([]*Cluster, len(names))
	for i := 0; err == nil && i < len(names); i++ {
		clusters[i], err = r.Cluster(names[i])
	}
	return clusters, err
}
