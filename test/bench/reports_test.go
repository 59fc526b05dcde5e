//go:build unix

package bench

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"hopwise.dev/hopwise/test/gitserver"
	h "hopwise.dev/hopwise/test/internal/harness"
)

const productsInReport = 20

// BenchmarkReports reads the signed reports of a fleet, of which half is early, and then pushes one more among them.
// Its figures are in its own output, and not among the samples.
func BenchmarkReports(b *testing.B) {
	use(b)
	for _, clusters := range []int{1000, 10000} {
		b.Run(fmt.Sprint(clusters), func(b *testing.B) {
			w, status := reportingFleet(b, clusters)
			for _, command := range []string{"status --fleet", "promote --dry-run"} {
				w.Run(strings.Fields(command)...).Want(0, map[string]string{"status": "Ready", "promote": "promoted from"}[strings.Fields(command)[0]])
				for range *runs {
					before := processorTime()
					s := timed(b, w.Dir, nil, strings.Fields("hopwise "+command))
					fmt.Printf("%d clusters, %s: %.2f s, %.0f MB, %.2f s of processor time with the git server's\n",
						clusters, command, s.Seconds, s.Bytes/1e6, (processorTime() - before).Seconds())
				}
			}
			var serving sync.Mutex
			status.Intercept(func(git http.Handler) http.Handler {
				return http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
					serving.Lock()
					defer serving.Unlock()
					before := processorTime()
					answer := &counting{ResponseWriter: out}
					git.ServeHTTP(answer, r)
					fmt.Printf("%d clusters, %s of a push: %d bytes in, %d out, %d ms of the server's processor time\n",
						clusters, r.Method, r.ContentLength, answer.bytes, (processorTime() - before).Milliseconds())
				})
			})
			for range *runs {
				w.Run("apply", "--cluster", "real").Want(0)
			}
		})
	}
}

// processorTime is that of the processes which this one has started, and which have ended.
func processorTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_CHILDREN, &usage) // It fails only for a wrong argument.
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

type counting struct {
	http.ResponseWriter
	bytes int
}

func (c *counting) Write(data []byte) (int, error) {
	c.bytes += len(data)
	return c.ResponseWriter.Write(data)
}

// reportingFleet copies the report of a real cluster, with a longer past, for each of the others.
func reportingFleet(b *testing.B, clusters int) (*h.World, *gitserver.Repo) {
	w := h.Alone(b)
	status := gitserver.ForReports(b)
	entries := "reports: {repo: '" + status.URL + "'}\nproducts:\n"
	for i := range productsInReport {
		for _, version := range []string{"1.0.0", "2.0.0"} {
			w.Release(fmt.Sprintf("p%d/%s", i, version), "", h.ConfigMap(fmt.Sprint("p", i), version))
		}
		entries += fmt.Sprintf("  p%d: {version: 2.0.0}\n", i)
	}
	w.Write("streams/early.yaml", entries)
	w.Write("streams/stable.yaml", "promotion: {from: early.yaml}\n"+strings.ReplaceAll(entries, "2.0.0", "1.0.0"))
	w.Write("clusters/real.yaml", "extends: [../streams/early.yaml]")
	w.Run("apply").Want(0)
	w.Run("trust", "real").Want(0)
	var report map[string]any
	w.Must(json.Unmarshal([]byte(status.Git("show", "status/real:report.json")), &report))
	for p, product := range report["products"].([]any) {
		in := product.(map[string]any)
		wanted := in["wanted"].(map[string]any)
		var upgrades []any
		for i := range 9 {
			at := time.Now().AddDate(0, -i-1, -p).UTC().Truncate(time.Second)
			version := fmt.Sprintf("0.%d.0", 9-i)
			soak := map[string]any{"version": version, "digest": in["digest"], "files": wanted["files"], "entries": wanted["entries"],
				"since": at, "until": at.AddDate(0, 0, 20)}
			hop := map[string]any{"time": at, "kind": "upgrade", "from": "0.0.1", "to": version, "result": "Done"}
			upgrades = append(upgrades, map[string]any{"version": version, "files": wanted["files"], "own": wanted["files"], "done": true})
			in["upgrades"] = upgrades
			in["soaks"] = append([]any{soak}, in["soaks"].([]any)...)
			in["hops"] = append([]any{hop}, in["hops"].([]any)...)
		}
	}
	report["cluster"] = "NAME"
	text, err := json.Marshal(report)
	w.Must(err)
	signer, public := status.NewSigner()
	reports := map[string]string{}
	for i := range clusters {
		name := fmt.Sprint("c", i)
		reports[name] = strings.Replace(string(text), "NAME", name, 1)
		const file = "extends: [../streams/%s.yaml]\nlabels: {site: s%d}\nreports: {secret: status, publicKey: '%s'}\n"
		w.Write("clusters/"+name+".yaml", fmt.Sprintf(file, []string{"early", "stable"}[i%2], i, public))
	}
	status.PutReports(reports, signer)
	fmt.Printf("a report has %d bytes\n", len(text))
	return w, status
}
