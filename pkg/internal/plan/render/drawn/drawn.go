// Package drawn finds, for the random texts that a chart has drawn, what stood in their places before. It is pure.
package drawn

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"hopwise.dev/hopwise/pkg/internal/model/secret"
	"hopwise.dev/hopwise/pkg/internal/plan/render/chart"
)

// Finder compares new texts with earlier ones.
type Finder struct {
	// draws has the longest first.
	draws []chart.Draw
	kept  map[string]string
}

// NewFinder returns a finder for the draws of one rendering.
func NewFinder(draws []chart.Draw) *Finder {
	byLength := func(a, b chart.Draw) int { return len(b.Text) - len(a.Text) }
	return &Finder{draws: slices.SortedStableFunc(slices.Values(draws), byLength), kept: map[string]string{}}
}

// Kept returns what has been found, as chart.Chance takes it.
func (f *Finder) Kept() map[string]string { return f.kept }

// HoldsNew reports whether a text holds a draw for which nothing earlier has been found.
func (f *Finder) HoldsNew(text string) bool {
	for _, r := range f.split(text) {
		for _, draw := range r.draws {
			if _, isKnown := f.kept[cmp.Or(draw.Turn, draw.Text)]; draw.Plain != "" && f.HoldsNew(draw.Plain) {
				return true
			} else if draw.Plain == "" && !isKnown {
				return true
			}
		}
	}
	return false
}

// run is draws that follow each other directly, with the text around them up to the next draws.
type run struct {
	draws         []chart.Draw
	before, after string
	// isFirst and isLast are set if that text reaches the start, or the end, of the whole.
	isFirst, isLast bool
}

// Compare looks in an earlier text for what stood in the place of each draw of a text. It reports whether it found any that
// it did not know.
func (f *Finder) Compare(text, earlier string) (found bool) {
	if earlier == "" || earlier == text {
		return false
	}
	runs := f.split(text)
	taken := map[int]bool{}
	for level := range levels {
		runs = slices.DeleteFunc(runs, func(r run) bool {
			pattern, err := regexp.Compile(r.pattern(level))
			if err != nil { // The text is not UTF-8.
				return false
			}
			for _, at := range pattern.FindAllStringSubmatchIndex(earlier, -1) {
				// A match that the new text has too is of another value, which is not random.
				if !taken[at[2]] && !strings.Contains(text, earlier[at[0]:at[1]]) {
					taken[at[2]] = true
					found = f.keep(r.draws, earlier[at[2]:at[3]]) || found
					return true
				}
			}
			return false
		})
	}
	return found
}

func (f *Finder) keep(draws []chart.Draw, earlier string) (isNew bool) {
	for i, draw := range draws {
		part := earlier
		if i+1 < len(draws) {
			part = earlier[:min(len(draw.Text), len(earlier))]
		}
		earlier = earlier[len(part):]
		key := cmp.Or(draw.Turn, draw.Text)
		if _, isKnown := f.kept[key]; draw.Plain != "" {
			if plain := secret.Decoded(part); isText(plain) { // Otherwise the chart did not encode it before.
				part = plain
			}
			isNew = f.Compare(draw.Plain, part) || isNew
		} else if !isKnown && utf8.ValidString(part) {
			f.kept[key] = part
			isNew = true
		}
	}
	return isNew
}

func isText(text string) bool {
	return utf8.ValidString(text) && !strings.ContainsFunc(text, func(r rune) bool { return unicode.IsControl(r) && !unicode.IsSpace(r) })
}

// split finds the draws in a text.
func (f *Finder) split(text string) (runs []run) {
	present := slices.DeleteFunc(slices.Clone(f.draws), func(d chart.Draw) bool { return !strings.Contains(text, d.Text) })
	startsAt := func(at int) int {
		return slices.IndexFunc(present, func(d chart.Draw) bool { return strings.HasPrefix(text[at:], d.Text) })
	}
	end := 0
	for at := 0; at < len(text) && len(present) > 0; at++ {
		i := startsAt(at)
		if i < 0 {
			continue
		}
		draw := present[i]
		next := at + len(draw.Text)
		continuesRun := at == end && len(runs) > 0
		startsWord := continuesRun || !endsInWord.MatchString(text[max(at-1, 0):at])
		endsWord := !startsWithWord.MatchString(text[next:]) || startsAt(next) >= 0
		if len(draw.Text) < chart.ShortestDraw && (!startsWord || !endsWord) {
			continue
		}
		if !continuesRun {
			runs = append(runs, run{before: text[end:at], isFirst: end == 0})
		}
		runs[len(runs)-1].draws = append(runs[len(runs)-1].draws, draw)
		end = next
		at = next - 1
	}
	for i := range runs {
		runs[i].isLast = i+1 == len(runs)
		if runs[i].isLast {
			runs[i].after = text[end:]
		} else {
			runs[i].after = runs[i+1].before
		}
	}
	return runs
}

var (
	endsInWord     = regexp.MustCompile(`[[:alnum:]]$`)
	startsWithWord = regexp.MustCompile(`^[[:alnum:]]`)
	lastLines      = regexp.MustCompile(`(\n?.*\n)?.*$`)
	lastLine       = regexp.MustCompile(`\n?.*$`)
	firstLine      = regexp.MustCompile(`^.*\n?`)
	lastWord       = regexp.MustCompile(`\W?\w+\W*$`)
	anyWord        = regexp.MustCompile(`\w+`)
	firstWord      = regexp.MustCompile(`^\W*\w+`)
)

// The levels of a match, from the surest on. The further ones take only a value that is as long as the new one.
const (
	sameLines = iota
	sameLine
	sameWordBefore
	sameWordAfter
	// sameKey allows other punctuation after the word before, and sameMarks other words beside the same punctuation.
	sameKey
	sameMarks
	levels
)

// pattern returns an expression whose group is what stood in the place of the run.
func (r run) pattern(level int) string {
	var text string
	for _, draw := range r.draws {
		text += draw.Text
	}
	value := fmt.Sprintf(`(.{%d})`, min(len(text), maxRepeat))
	var before, after string
	switch level {
	case sameLines, sameLine:
		before = lastLines.FindString(r.before)
		if level == sameLine {
			before = lastLine.FindString(r.before)
		}
		after = firstLine.FindString(r.after)
		isAllOfText := r.isFirst && r.isLast && r.before+r.after == ""
		if isAllOfText || strings.Contains(text, "\n") {
			value = `((?s:.+?))`
		} else if firstWord.MatchString(before + after) {
			// The value that is as long comes first, as a password may hold the character that ends it.
			value = strings.TrimSuffix(value, ")") + `|.+?)`
		}
	case sameWordBefore:
		before = cmp.Or(lastWord.FindString(r.before), lastLine.FindString(r.before))
		after = r.after[:min(1, len(r.after))]
	case sameWordAfter:
		before = r.before[max(len(r.before)-1, 0):]
		after = cmp.Or(firstWord.FindString(r.after), firstLine.FindString(r.after))
	case sameKey:
		if key := anyWord.FindString(lastWord.FindString(r.before)); key != "" {
			return fmt.Sprintf(`\b%s\W{1,4}([[:alnum:]]{%d})\b`, key, min(len(text), maxRepeat))
		}
		return noMatch
	case sameMarks:
		if r.before == "" || r.after == "" || strings.TrimSpace(r.before[len(r.before)-1:]) == "" {
			return noMatch
		}
		before = r.before[len(r.before)-1:]
		after = r.after[:1]
		value = fmt.Sprintf(`([[:alnum:]]{%d})`, min(len(text), maxRepeat))
	}
	return r.start(before) + value + r.end(after)
}

// noMatch matches no text.
const noMatch = `(\b\B)`

// maxRepeat is the most that a regular expression can count.
const maxRepeat = 1000

// start returns an expression for the text before the value. A line's start matches no character, so that it can follow a
// match on the line before.
func (r run) start(before string) string {
	rest, startsLine := strings.CutPrefix(before, "\n")
	if startsLine || (r.isFirst && before == r.before) {
		return `(?m)^` + regexp.QuoteMeta(rest)
	}
	return `(?m)` + regexp.QuoteMeta(before)
}

func (r run) end(after string) string {
	rest, endsLine := strings.CutSuffix(after, "\n")
	switch {
	case r.isLast && r.before+r.after == "" && r.isFirst:
		return `\z`
	case endsLine || (r.isLast && after == r.after):
		return regexp.QuoteMeta(rest) + "$"
	}
	return regexp.QuoteMeta(after)
}
