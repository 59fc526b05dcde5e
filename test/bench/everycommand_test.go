package bench

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	h "hopwise.dev/hopwise/test/internal/harness"
)

// BenchmarkEveryCommand times the commands on a fleet of charts, in the order of an upgrade. Each product is the chart of
// helm create. Each cluster runs every product, and has values of its own for one of them.
func BenchmarkEveryCommand(b *testing.B) {
	each(b, func(b *testing.B) {
		b.Run("small", func(b *testing.B) { everyCommand(b, SmallFleet, 20, 100) })
		b.Run("large", func(b *testing.B) { everyCommand(b, LargeFleet, 200, 1000) })
	})
}

func everyCommand(b *testing.B, size string, products, clusters int) {
	w := h.Alone(b)
	stream := writeChartFleet(w, products, clusters)
	run := func(command, remark string) {
		args := strings.Fields("hopwise " + command)
		s := timed(b, w.Dir, []string{"KUBECONFIG=" + w.Kubeconfig}, args)
		s.Job = strings.TrimSpace("`" + strings.ReplaceAll(command, " --cluster c0", "") + "` " + remark)
		s.Setting = size
		s.Tool = Hopwise
		record(b, s)
	}
	w.Write("stream.yaml", strings.ReplaceAll(stream, "VERSION", "1.0.0"))
	run("apply --cluster c0", "of a first install")
	settle(w)
	run("apply --cluster c0", "with no change")
	for _, command := range []string{"diff --cluster c0", "status", "health", "history", "pause p0", "resume p0", "retry p0", "approve p0 2.0.0/any"} {
		run(command, "")
	}
	bump(w, "stream.yaml", stream, "1.0.0", "2.0.0")
	for _, command := range []string{
		"lint", "render --base HEAD", "render --cluster c0", "plan --cluster c0", "plan --kubernetes 1.35", "images", "outdated",
		"add extra 1.0.0 ./releases/p0/1.0.0", "recipe rook", "import", "apply --dry-run --cluster c0",
	} {
		run(command, "")
	}
	run("apply --cluster c0", "of an upgrade of every product")
}

// writeChartFleet returns the text of the stream, with VERSION for each product's version.
func writeChartFleet(w *h.World, products, clusters int) (stream string) {
	chart := filepath.Join(w.T.TempDir(), "app")
	w.Exec("helm", "create", chart).Want(0)
	stream = "kubernetesVersion: 1.34.3\nproducts:\n"
	for i := range products {
		name := fmt.Sprint("p", i)
		for _, version := range []string{"1.0.0", "2.0.0"} {
			w.Copy(chart, "releases/"+name+"/"+version)
			w.Write("releases/"+name+"/"+version+"/Chart.yaml", fmt.Sprintf("{apiVersion: v2, name: %s, version: %s, appVersion: %[2]s}", name, version))
		}
		stream += "  " + name + ": {version: VERSION, values: {replicaCount: 0}}\n"
	}
	for i := range clusters {
		const file = "{extends: ../stream.yaml, products: {p%d: {values: {podAnnotations: {site: s%d}}}}}"
		w.Write(fmt.Sprintf("clusters/c%d.yaml", i), fmt.Sprintf(file, i%products, i))
	}
	return stream
}

// BenchmarkLongPath takes a chart through hops that cannot be skipped.
func BenchmarkLongPath(b *testing.B) {
	each(b, func(b *testing.B) {
		for _, hops := range []int{5, 50} {
			b.Run(fmt.Sprint(hops), func(b *testing.B) {
				w := h.Alone(b)
				w.Write("releases/app/product.yaml", "everyMinor: true")
				for i := range hops + 1 {
					chart := "releases/app/" + appsVersion(i)
					w.Write(chart+"/Chart.yaml", "{apiVersion: v2, name: app, version: "+appsVersion(i)+"}")
					w.Write(chart+"/templates/app.yaml", appAt("app", i))
				}
				apply := func(version string) Sample {
					w.Want("app: {version: " + version + "}")
					return timed(b, w.Dir, []string{"KUBECONFIG=" + w.Kubeconfig}, []string{"hopwise", "apply"})
				}
				apply(appsVersion(0))
				s := apply(appsVersion(hops))
				s.Job = LongPath
				s.Setting = fmt.Sprint(hops)
				s.Tool = Hopwise
				record(b, s)
			})
		}
	})
}
