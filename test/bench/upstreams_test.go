package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"hopwise.dev/hopwise/test/gitserver"
	h "hopwise.dev/hopwise/test/internal/harness"
	"hopwise.dev/hopwise/test/products"
)

func recordCommand(b *testing.B, w *h.World, job, command string) {
	s := timed(b, w.Dir, nil, strings.Fields(command))
	s.Job = job
	s.Tool = Hopwise
	record(b, s)
}

// BenchmarkKubernetesPlan has 60 releases of each of 30 products. All of them require the first product.
func BenchmarkKubernetesPlan(b *testing.B) {
	w := &h.World{T: b, Dir: b.TempDir()}
	cluster := "kubernetesVersion: 1.30.0\nproducts:\n"
	for i := range 30 {
		name := fmt.Sprint("p", i)
		cluster += "  " + name + ": {version: 1.0.0}\n"
		w.Write("releases/"+name+"/product.yaml", "everyMinor: true")
		for n := range 60 {
			rules := fmt.Sprintf("supports: {kubernetes: 1.%d - 1.%d}\n", 28+n/10, 30+n/10)
			if i > 0 {
				rules += fmt.Sprintf("requires: {products: {p0: '>=1.%d'}}", n/10)
			}
			w.Release(fmt.Sprintf("%s/1.%d.%d", name, n/10, n%10), rules, appAt(name, n))
		}
	}
	w.Write("clusters/prod.yaml", cluster)
	each(b, func(b *testing.B) { recordCommand(b, w, KubernetesPlan, "hopwise plan --kubernetes 1.34") })
}

// BenchmarkUpdate follows a folder in git, so that every release on the way is looked into. Each has the files of
// Rook 1.20.6, and each minor has five patches.
func BenchmarkUpdate(b *testing.B) {
	upstream := gitserver.New(b)
	if err := os.CopyFS(filepath.Join(upstream.Dir, "deploy"), os.DirFS(filepath.Join(products.Dir(b, "rook"), "1.20.6"))); err != nil {
		b.Fatal(err)
	}
	for i := range 13 * 5 {
		upstream.Commit(map[string]string{"deploy/app.yaml": appAt("shop", i)})
		upstream.Git("tag", fmt.Sprintf("v1.%d.%d", i/5, i%5))
	}
	each(b, func(b *testing.B) {
		w := &h.World{T: b, Dir: b.TempDir()}
		w.Write("releases/shop/product.yaml", "{everyMinor: true, upstream: {sources: [{url: '"+upstream.URL+"', paths: [deploy]}]}}")
		w.Want("shop: {version: 1.0.0}")
		timed(b, w.Dir, nil, strings.Fields("hopwise add shop 1.0.0"))
		recordCommand(b, w, Update, "hopwise update --bump clusters/test.yaml")
		if added, _ := filepath.Glob(filepath.Join(w.Dir, "releases/shop/1.*")); len(added) != 13 {
			b.Fatalf("the catalog has %q", added)
		}
	})
}
