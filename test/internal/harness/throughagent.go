package harness

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"hopwise.dev/hopwise/pkg/api"
)

// Each run of apply begins with empty caches, so only an agent can show one that has gone stale.
var throughAgent = flag.Bool("through-agent", false, "let one long-lived agent do the work of each World.Apply")

// applyThroughAgent commits the repository, if it has changed, and waits until the statuses are what apply would end with.
func (w *World) applyThroughAgent(code int, texts []string) Result {
	w.T.Helper()
	if w.standIn == nil {
		w.standIn = w.Agent()
	}
	if w.Exec("git", "status", "--porcelain").Want(0).Out != "" {
		w.Commit()
	}
	head := strings.TrimSpace(w.Exec("git", "rev-parse", "HEAD").Want(0).Out)
	var result Result
	w.Eventually(func() error {
		var err error
		if result, err = w.outcomeAt(head); err != nil {
			return err
		}
		lacks := func(text string) bool { return !strings.Contains(result.Out, w.Expand(text)) }
		if result.Code != code || slices.ContainsFunc(texts, lacks) {
			return fmt.Errorf("the statuses come to exit status %d, want %d with %q:\n%s", result.Code, code, texts, result.Out)
		}
		return nil
	})
	return result
}

// outcomeAt returns the statuses as apply prints them. It fails while one is behind a commit, or is still moving.
func (w *World) outcomeAt(commit string) (Result, error) {
	result := Result{world: w, command: "hopwise agent"}
	list, err := w.Resource(Installations, w.State).List(w.T.Context(), metav1.ListOptions{})
	if err != nil || len(list.Items) == 0 {
		return result, fmt.Errorf("there are no Installations: %v", err) //nolint:errorlint // It may be nil.
	}
	for _, item := range list.Items {
		var installation api.Installation
		w.Must(runtime.DefaultUnstructuredConverter.FromUnstructured(item.Object, &installation))
		s := installation.Status
		if s.Commit != commit || s.ObservedGeneration != installation.Generation || s.Phase == api.PhaseUpgrading {
			return result, fmt.Errorf("%s is %s at the commit %s: %s", installation.Name, s.Phase, s.Commit, s.Message)
		}
		switch {
		case s.Phase.AtRest():
		case s.Phase != api.PhaseWaiting:
			result.Code = 1
		case result.Code == 0:
			result.Code = 3
		}
		result.Out += describe(installation.Name, s)
	}
	return result, nil
}

func describe(name string, s api.InstallationStatus) string {
	text := name + ": " + string(s.Phase)
	if s.Version != "" {
		text += " at " + s.Version
	}
	if s.Target != s.Version && s.Target != "" {
		text += ", target " + s.Target
	}
	return text + "\n" + s.Message + "\npath: " + strings.Join(s.Path, ", ") + "\nwarning: " + strings.Join(s.Warnings, "\nwarning: ") + "\n"
}

// yieldLease ends the agent that stands in for apply, before a test starts a program that needs the lease itself.
func (w *World) yieldLease(args []string) {
	needsLease := len(args) > 0 && (args[0] == "apply" || args[0] == "agent") && !slices.Contains(args, "--dry-run")
	if needsLease {
		w.EndStandIn()
	}
}

// EndStandIn ends the agent that stands in for apply, if there is one.
func (w *World) EndStandIn() {
	if w.standIn != nil {
		w.standIn.Signal(os.Interrupt)
		w.standIn = nil
	}
}

// ShowFiles comes before a change in the cluster that must not be acted on with the earlier files. Apply would read both
// at once, and an agent that stands in for it must first have the commit.
func (w *World) ShowFiles() {
	w.T.Helper()
	if w.standIn == nil {
		return
	}
	commit := w.Commit()
	w.Eventually(func() error {
		_, err := w.outcomeAt(commit)
		return err
	})
}
