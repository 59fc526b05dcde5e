package examples

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func TestReadmesPlan(t *testing.T) {
	for _, e := range append([]Example{{Folder: "."}}, All...) {
		readme, err := os.ReadFile(filepath.Join(e.Dir(), "README.md"))
		if err != nil {
			t.Fatal(err)
		}
		command := strings.Fields(string(regexp.MustCompile(`(?m)^hopwise plan .*`).Find(readme)))
		if len(command) == 0 {
			t.Fatalf("the README of %s has no plan", e.Folder)
		}
		plan := exec.Command(command[0], command[1:]...)
		plan.Dir = filepath.Join("..", "..")
		if out, err := plan.CombinedOutput(); err != nil || !strings.Contains(string(out), "the target") {
			t.Errorf("%s: %v\n%s", command, err, out)
		}
	}
}
