package review_test

import (
	"crypto/rand"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"

	"hopwise.dev/hopwise/pkg/internal/tools/review"
	"hopwise.dev/hopwise/pkg/internal/tools/review/output"
	"hopwise.dev/hopwise/test/products"
)

var update = flag.Bool("update", false, "rewrite the review in docs/review.md")

// fleet has clusters that follow one stream, before and after its bump.
func fleet(t testing.TB, name, from, to string, clusters int) (base, head files) {
	base = files{}
	dir := os.DirFS(products.Dir(t, name))
	err := fs.WalkDir(dir, ".", func(file string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			var data []byte
			data, err = fs.ReadFile(dir, file)
			base["releases/"+name+"/"+file] = string(data)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	for i := range clusters {
		base[fmt.Sprintf("clusters/edge-%03d.yaml", i)] = fmt.Sprintf("{extends: ../stable.yaml, labels: {site: s%d}}", i)
	}
	stream := func(version string) files {
		return files{"stable.yaml": "products: {" + name + ": {version: " + version + "}}"}
	}
	return base.with(stream(from)), base.with(stream(to))
}

func TestAFleetIsOneGroupInOneComment(t *testing.T) {
	base, head := fleet(t, "kube-prometheus", "0.13.0", "0.14.0", 200)
	r := compare(t, base, head)
	if len(r.Groups) != 1 || len(r.Groups[0].Clusters) != 200 || r.Refused {
		t.Fatal(outline(r))
	}
	comment := output.Markdown(r)
	if len(comment) > output.CommentLimit || !strings.Contains(comment, "Cut to fit a comment") {
		t.Errorf("the comment has %d bytes:\n%s", len(comment), comment)
	}
	for _, o := range r.Groups[0].Hops[0].Changed {
		if !strings.Contains(comment, o.String()) {
			t.Errorf("%s is not listed", o.ID)
		}
	}
	if !strings.Contains(comment, "<summary>changed <code>Deployment monitoring/prometheus-operator</code>") {
		t.Error("the diff of a workload that restarts is cut")
	}
}

type countingFS struct {
	fs.FS
	opened *atomic.Int64
}

func (c countingFS) Open(name string) (fs.File, error) {
	if strings.HasPrefix(name, "releases/") {
		c.opened.Add(1)
	}
	return c.FS.Open(name)
}

func TestMoreClustersReadNoMoreReleases(t *testing.T) {
	opens := func(clusters int) int64 {
		base := files{"1.0.0/a.yaml": configMap("a", "1"), "2.0.0/Chart.yaml": "{apiVersion: v2, name: a, version: 2.0.0}", "2.0.0/templates/a.yaml": configMap("a", "{{ uuidv4 }}"), "s.yaml": shop("version: 1.0.0")}
		base["2.0.0/values.yaml"] = "run: " + rand.Text() // A rendering child remembers the charts that it has read.
		for i := range clusters {
			base[fmt.Sprintf("clusters/%d.yaml", i)] = "extends: ../s.yaml"
		}
		var opened atomic.Int64
		r, err := review.Compare(t.Context(), review.Request{Base: countingFS{base.fs(), &opened}, Head: countingFS{base.with(files{"s.yaml": shop("version: 2.0.0")}).fs(), &opened}})
		if err != nil || len(r.Groups) != 1 || r.Refused {
			t.Fatal(r, err)
		}
		return opened.Load()
	}
	few := opens(2)
	many := opens(30)
	if few != many {
		t.Errorf("2 clusters open %d files, and 30 open %d", few, many)
	}
}

// BenchmarkFleet reports, as MB-held, all the memory that the process has taken from the system.
func BenchmarkFleet(b *testing.B) {
	var request review.Request
	base, head := fleet(b, "kube-prometheus", "0.13.0", "0.14.0", 200)
	for side, f := range map[*fs.FS]files{&request.Base: base, &request.Head: head} {
		dir := b.TempDir()
		*side = os.DirFS(dir)
		if os.CopyFS(dir, f.fs()) != nil {
			b.Fatal("the repository cannot be written")
		}
	}
	for b.Loop() {
		r, err := review.Compare(b.Context(), request)
		if err != nil || len(r.Groups) != 1 {
			b.Fatal(r, err)
		}
		output.Markdown(r)
	}
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	b.ReportMetric(float64(memory.Sys)/1e6, "MB-held")
}

func TestTheManualsReviewIsCurrent(t *testing.T) {
	const page, begin, end = "../../../../docs/review.md", "<!-- review -->\n", "<!-- end of review -->\n"
	example := func(stream string) files {
		f := files{}
		dir := os.DirFS("testdata/shop")
		_ = fs.WalkDir(dir, ".", func(name string, _ fs.DirEntry, _ error) error {
			data, _ := fs.ReadFile(dir, name)
			f[name] = string(data)
			return nil
		})
		return f.with(files{"streams/stable.yaml": shop("version: " + stream)})
	}
	data, err := os.ReadFile(page)
	if err != nil {
		t.Fatal(err)
	}
	before, rest, _ := strings.Cut(string(data), begin)
	_, after, _ := strings.Cut(rest, end)
	current := before + begin + output.Markdown(compare(t, example("1.0.0"), example("2.0.0"))) + "\n" + end + after
	if *update {
		err = os.WriteFile(page, []byte(current), 0o644)
	}
	if err != nil || (current != string(data) && !*update) {
		t.Fatalf("docs/review.md is out of date: run this test with -update (%v)", err)
	}
}
