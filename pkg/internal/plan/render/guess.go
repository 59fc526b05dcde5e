package render

import (
	"errors"

	"hopwise.dev/hopwise/pkg/internal/plan/render/chart"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
)

// GuessError is the error of a rendering without a cluster that may well succeed with a cluster: each of its faults is
// in a template that had been given a guess.
type GuessError struct {
	catalog.Errors
	Guess chart.Guess
}

func (e GuessError) Unwrap() []error { return []error{e.Errors} }

// The guesses at values.
const (
	placeholders chart.Guess = "placeholders"
	noValuesFrom chart.Guess = "valuesFrom"
)

// OfValues reports whether the guess was at the entry's values.
func (e GuessError) OfValues() bool { return e.Guess == placeholders || e.Guess == noValuesFrom }

// Cause says what the template was not told.
func (e GuessError) Cause() string {
	switch e.Guess {
	case chart.APIMissing:
		return "its chart asks for an API that no product of the cluster defines"
	case chart.DefaultVersion:
		return "the cluster file has no kubernetesVersion"
	case placeholders:
		return "it has placeholders for its encrypted values"
	case noValuesFrom:
		return "it is without its valuesFrom, which only the cluster has"
	}
	return "its chart's lookup finds nothing without the cluster"
}

// Remedy says how to find out whether it renders in the cluster.
func (e GuessError) Remedy() string {
	switch e.Guess {
	case chart.APIMissing:
		return "if the cluster has that API, list it under apiVersions in the cluster file"
	case chart.DefaultVersion:
		return "set kubernetesVersion in the cluster file"
	}
	return "to find out, run hopwise apply --dry-run against the cluster"
}

// guessed is the fault of one chart that had been given a guess.
type guessed struct {
	error
	guess chart.Guess
}

func (r *renderer) markGuess(err error, result *chart.Result) error {
	if err == nil || result == nil || result.Guess == "" {
		return err
	}
	versionWasGiven := result.Guess == chart.DefaultVersion && r.Cluster.KubernetesVersion != ""
	if versionWasGiven {
		return err
	}
	return guessed{err, result.Guess}
}

// guessBehind returns a guess if every fault in a tree of errors has a guess, and otherwise "".
func guessBehind(err error) (guess chart.Guess) {
	joined, isJoined := err.(interface{ Unwrap() []error })
	if !isJoined {
		g, _ := errors.AsType[guessed](err)
		return g.guess
	}
	for _, e := range joined.Unwrap() {
		guess = guessBehind(e)
		if guess == "" {
			break
		}
	}
	return guess
}
