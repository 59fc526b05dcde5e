package bench

import (
	"fmt"
	"os"
	"strings"
	"testing"

	h "hopwise.dev/hopwise/test/internal/harness"
	"hopwise.dev/hopwise/test/products"
)

const reviewCommand = "hopwise render --base HEAD -o markdown"

// BenchmarkGrowth times lint and the review on inputs of two sizes. Each writer commits a repository, and then bumps it.
func BenchmarkGrowth(b *testing.B) {
	for _, c := range []struct {
		name, lint, review string
		size               int
		write              func(w *h.World, size int)
	}{
		{"clusters", LintClusters, ReviewClusters, 200, manyClusters},
		{"releases", LintReleases, ReviewReleases, 50, manyMigrations},
		{"products", LintProducts, ReviewProducts, 16, chainedProducts},
		{"secrets", LintSecrets, ReviewSecrets, 200, manySecrets},
	} {
		for _, size := range []int{c.size, 10 * c.size} {
			b.Run(fmt.Sprint(c.name, size), func(b *testing.B) {
				w := &h.World{T: b, Dir: b.TempDir()}
				c.write(w, size)
				each(b, func(b *testing.B) {
					for _, job := range [][2]string{{c.lint, "hopwise lint"}, {c.review, reviewCommand}} {
						s := timed(b, w.Dir, nil, strings.Fields(job[1]))
						s.Job = job[0]
						s.Setting = fmt.Sprint(size)
						s.Tool = Hopwise
						record(b, s)
					}
				})
			})
		}
	}
}

func BenchmarkIstioReview(b *testing.B) {
	w := &h.World{T: b, Dir: b.TempDir()}
	w.Copy(products.Dir(b, "istio"), "releases/istio")
	recipe, err := os.ReadFile("../../releases/istio/product.yaml")
	w.Must(err)
	w.Write("releases/istio/product.yaml", string(recipe))
	for i := range 200 {
		const file = "{extends: ../stream.yaml, products: {istio: {values: {global: {multiCluster: {clusterName: edge-%d}}}}}}"
		w.Write(fmt.Sprintf("clusters/edge-%d.yaml", i), fmt.Sprintf(file, i))
	}
	bump(w, "stream.yaml", "products: {istio: {version: VERSION}}", "1.27.9", "1.28.10")
	each(b, func(b *testing.B) {
		s := timed(b, w.Dir, nil, strings.Fields(reviewCommand))
		s.Job = ReviewIstio
		s.Tool = Hopwise
		record(b, s)
	})
}

// bump commits a file with one version in place of VERSION, and then gives it another.
func bump(w *h.World, file, text, from, to string) {
	w.Write(file, strings.ReplaceAll(text, "VERSION", from))
	w.Commit()
	w.Write(file, strings.ReplaceAll(text, "VERSION", to))
}

func manyClusters(w *h.World, size int) {
	for revision, version := range []string{"1.0.0", "2.0.0"} {
		const site = "\n---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: site}, data: {site: '{{ .Values.site }}'}}\n"
		w.Write("releases/app/"+version+"/app.yaml.tmpl", appAt("app", revision)+site)
	}
	for i := range size {
		w.Write(fmt.Sprintf("clusters/c%d.yaml", i), fmt.Sprintf("{extends: ../stream.yaml, products: {app: {values: {site: s%d}}}}", i))
	}
	bump(w, "stream.yaml", "products: {app: {version: VERSION}}", "1.0.0", "2.0.0")
}

// manyMigrations has a Job of another name in each release, so that no hop skips one.
func manyMigrations(w *h.World, size int) {
	const job = "{apiVersion: batch/v1, kind: Job, metadata: {name: migrate}, " +
		"spec: {template: {spec: {restartPolicy: Never, containers: [{name: migrate, image: migrate}]}}}}"
	for i := range size {
		dir := fmt.Sprintf("releases/app/1.%d.0/", i)
		w.Write(dir+"app.yaml", appAt("app", i))
		w.Write(dir+"job.yaml", job)
		w.Write(dir+"release.yaml", fmt.Sprintf("actions: [{name: migrate-%d, job: job.yaml}]", i))
	}
	bump(w, "clusters/a.yaml", "products: {app: {version: VERSION}}", "1.0.0", fmt.Sprintf("1.%d.0", size-1))
}

func chainedProducts(w *h.World, size int) {
	cluster := "products:\n"
	for i := range size {
		name := fmt.Sprint("p", i)
		for revision, version := range []string{"1.0.0", "2.0.0"} {
			w.Write("releases/"+name+"/"+version+"/app.yaml", appAt(name, revision))
			if i > 0 {
				w.Write("releases/"+name+"/"+version+"/release.yaml", fmt.Sprintf("requires: {products: {p%d: '>=%s'}}", i-1, version))
			}
		}
		cluster += "  " + name + ": {version: VERSION}\n"
	}
	bump(w, "clusters/a.yaml", cluster, "1.0.0", "2.0.0")
}

func manySecrets(w *h.World, size int) {
	for _, version := range []string{"1.0.0", "2.0.0"} {
		var text strings.Builder
		for i := range size {
			fmt.Fprintf(&text, "---\n{apiVersion: v1, kind: Secret, metadata: {name: s%d}, stringData: {password: password-%d-of-%s}}\n", i, i, version)
		}
		w.Write("releases/app/"+version+"/secrets.yaml", text.String())
	}
	bump(w, "clusters/a.yaml", "products: {app: {version: VERSION}}", "1.0.0", "2.0.0")
}
