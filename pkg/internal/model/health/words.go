package health

import (
	"regexp"
	"slices"
	"strings"
)

// meaning is what a phase, a reason or the type of a condition says. A higher meaning outweighs a lower meaning.
type meaning int

const (
	meansNothing meaning = iota
	// meansWell is for something that runs as it should.
	meansWell
	// meansEnded is for work that has ended well.
	meansEnded
	meansBusy
	meansTrouble
	meansFailure
)

var vocabulary = map[meaning]string{
	meansWell: `running serving listening streaming active healthy ok green online up operational normal stable steady
		live synced synchronized reconciled deployed installed provisioned created applied accepted established
		initialized configured programmed valid connected current enabled published started attached approved`,
	meansEnded: `ready available bound complete completed succeeded success successful successfully finished done passed`,
	meansBusy: `progress new queued init unknown yellow amber orange warn warning outofsync upgrade restart rollback
		maintenance terminate wait retry`,
	meansTrouble: `degraded unhealthy unavailable unready unreachable unschedulable unstable unable cannot offline down red
		critical disconnected missing blocked stalled stuck conflict conflicted conflicting fallback partially
		partial inconclusive expired backoff insufficient mismatch incompatible unsupported incomplete unresolved`,
	meansFailure: `failed failing failure failures fail error errors errored err fatal invalid rejected denied broken lost
		aborted abort canceled cancelled crash crashed crashloop timeout timedout exceeded faulted corrupted`,
	// These words end in -ing, but do not describe work that will end.
	meansNothing: `monitoring logging routing binding setting mapping networking peering existing nothing string ping
		archiving replicating watching leading following polling ring`,
}

var meanings = func() map[string]meaning {
	byWord := map[string]meaning{}
	for m, words := range vocabulary {
		for word := range strings.FieldsSeq(words) {
			byWord[word] = m
		}
	}
	return byWord
}()

var wordPattern = regexp.MustCompile(`[A-Z][a-z]+|[a-z]+|[A-Z]+`)

// acronymEnd finds the place between an acronym and the next word, as in TLSReady.
var acronymEnd = regexp.MustCompile(`([A-Z])([A-Z][a-z])`)

// phrases has phrases whose words, taken one by one, would mislead.
var phrases = strings.NewReplacer(
	"out of sync", "outofsync", "timed out", "timedout", "back off", "backoff",
	"scaled down", "stable", "shut down", "stopped", "up to date", "current",
)

// wordsOf splits NotReady, HEALTH_OK or "Setting up primary" into words in lower case.
func wordsOf(text string) []string {
	words := wordPattern.FindAllString(acronymEnd.ReplaceAllString(text, "$1 $2"), -1)
	return strings.Fields(phrases.Replace(strings.ToLower(strings.Join(words, " "))))
}

func meaningOfWord(word string) meaning {
	m, known := meanings[word]
	if !known && strings.HasSuffix(word, "ing") {
		return meansBusy
	}
	return m
}

// meaningOf returns the highest meaning among a text's words. A "no", "not" or "without" reverses the meaning of the
// words after it.
func meaningOf(text string) meaning {
	words := wordsOf(text)
	if slices.Equal(words[:min(2, len(words))], []string{"setting", "up"}) {
		return meansBusy
	}
	var highest meaning
	negated := false
	for _, word := range words {
		m := meaningOfWord(word)
		switch {
		case word == "no" || word == "not" || word == "without":
			negated = true
		case negated && m >= meansBusy:
			m = meansWell
		case negated && (m != meansNothing || word == "found"):
			m = meansTrouble
		}
		highest = max(highest, m)
	}
	return highest
}
