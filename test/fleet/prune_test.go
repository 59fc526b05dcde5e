package fleet

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"hopwise.dev/hopwise/test/gitserver"
	h "hopwise.dev/hopwise/test/internal/harness"
)

func releasesOfShop(w *h.World) string {
	dirs, err := filepath.Glob(filepath.Join(w.Dir, "releases/shop/[0-9]*"))
	w.Must(err)
	for i, dir := range dirs {
		dirs[i] = filepath.Base(dir)
	}
	return strings.Join(dirs, " ")
}

func TestPruneRemovesNothingIfGitCannotBeRead(t *testing.T) {
	t.Parallel()
	w := desk(t, t.TempDir())
	for _, v := range []string{"1.0.0", "2.0.0", "3.0.0"} {
		w.Release("shop/"+v, "", h.ConfigMap("a", v))
	}
	status := gitserver.ForReports(t)
	status.PutReports(map[string]string{"a": report("a", 0, ready("shop", "3.0.0"))}, nil)
	w.Write("clusters/a.yaml", reportsTo(status)+"products: {shop: {version: 3.0.0}}")
	w.Exec("git", "init", "--object-format=sha256").Want(0)
	w.Exec("git", "add", ".").Want(0)
	w.Exec("git", "-c", "user.name=Test", "-c", "user.email=test@example.com", "commit", "-m", "Start").Want(0)
	w.Write("releases/shop/1.0.0/notes.txt", "Not committed.")
	w.Run("update", "--prune").Want(1, "SHA-256")
	if got := releasesOfShop(w); got != "1.0.0 2.0.0 3.0.0" {
		t.Errorf("%s are left", got)
	}
}

func TestPruneKeepsWhatAnyClusterNeeds(t *testing.T) {
	t.Parallel()
	w := desk(t, t.TempDir())
	const migration = "actions: [{name: m, from: '<$V', delete: {select: {apiVersion: v1, kind: Pod}}}]"
	for v, rules := range map[string]string{
		"1.0.0": "", "1.1.0": migration, "1.2.0": migration, "1.3.0": "", "1.4.0": "", "1.5.0": "withdrawn: bad",
		"2.0.0": "", "2.1.0": "", "2.2.0": migration, "2.3.0": "", "3.0.0": "components: [{name: web, path: ../1.0.0}]", "3.1.0": "", "3.2.0": "", "4.0.0": "",
	} {
		w.Release("shop/"+v, strings.ReplaceAll(rules, "$V", v), h.Deployment("web", "example.com/web:"+v))
	}
	w.Write("releases/shop/2.1.0/base.yaml", h.ConfigMap("base", "a"))
	w.Write("releases/other/1.0.0/kustomization.yaml", "resources: [../../shop/2.1.0/base.yaml]")
	w.Write("releases/shop/3.1.0/linked.txt", h.ConfigMap("linked", "a"))
	w.Must(os.Symlink("../3.1.0/linked.txt", filepath.Join(w.Dir, "releases/shop/4.0.0/link.yaml")))
	w.Write("streams/lts.yaml", "products: {shop: {version: 2.3.0}}")
	status := gitserver.ForReports(t)
	w.Write("clusters/a.yaml", reportsTo(status)+"products: {shop: {version: 3.0.0}}")
	w.Write("clusters/b.yaml", reportsTo(status)+"products: {shop: {version: 3.0.0}}")
	w.Commit()
	w.Write("releases/shop/1.3.0/notes.txt", "Not committed.")
	all := releasesOfShop(w)
	status.PutReports(map[string]string{"a": report("a", 0, ready("shop", "3.0.0")), "b": report("b", 99*time.Hour, ready("shop", "3.0.0"))}, nil)
	w.Run("update", "--prune").Want(1, "no fresh report from 1 cluster", "b: ")
	w.Run("images", "--fleet").Want(1, "no fresh report")
	if got := releasesOfShop(w); got != all {
		t.Fatalf("%s are left", got)
	}

	status.PutReports(map[string]string{"b": report("b", 0, ready("shop", "2.0.0"))}, nil)
	if got := w.Run("images", "--fleet").Want(0).Out; got != "example.com/web:1.0.0\nexample.com/web:2.0.0\nexample.com/web:2.2.0\n" {
		t.Errorf("the images are:\n%s", got)
	}
	w.Run("update", "--prune").Want(0, "removed 1.1.0, 1.2.0, 1.5.0, 3.2.0", "1.3.0 is not needed, and is kept", "stops now has 1.1.0, 1.2.0,")
	const kept = "1.0.0 1.3.0 1.4.0 2.0.0 2.1.0 2.2.0 2.3.0 3.0.0 3.1.0 4.0.0"
	w.Run("update", "--prune").Want(0, "nothing to do")
	if got := releasesOfShop(w); got != kept {
		t.Errorf("%s are left", got)
	}
	w.Run("plan", "shop", "--from", "2.0.0", "--cluster", "b").Want(0, "2.2.0")
	w.Run("plan", "shop", "--from", "1.1.0", "--cluster", "b").Want(1, "no path", "1.2.0") // As after a restore from an old backup.
}
