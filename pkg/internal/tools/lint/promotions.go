package lint

import (
	"fmt"
	"slices"
	"strings"

	"hopwise.dev/hopwise/pkg/internal/model/terminal"
	"hopwise.dev/hopwise/pkg/internal/model/version"
	"hopwise.dev/hopwise/pkg/internal/plan/content"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
)

func (l *linter) checkPromotions(names []string) {
	files, err := l.repository.FilesWithPromotion()
	l.addError(Error, "file", catalog.Place{}, err)
	var clusters []*catalog.Cluster
	for _, name := range names {
		if cluster, err := l.repository.Cluster(name); err == nil {
			clusters = append(clusters, cluster)
		}
	}
	for _, file := range files {
		p, err := l.repository.PromotionOf(file)
		// A cluster that cannot be read has its own finding. It may be the early cluster, so the promotion is then not
		// checked.
		l.addError(Error, "file", catalog.Place{File: file}, err)
		if err == nil && !l.checkCircle(p) && len(clusters) == len(names) {
			l.checkPromotion(p, clusters)
		}
	}
}

// checkCircle reports whether following each promotion's from leads back to the same file.
func (l *linter) checkCircle(start *catalog.Promotion) bool {
	chain := []string{start.File}
	for p := start; p != nil && !slices.Contains(chain[1:], p.From); p, _ = l.repository.PromotionOf(p.From) {
		chain = append(chain, p.From)
		if p.From == start.File {
			l.add(Error, "promotion", start.Place, "promotion goes in a circle: "+strings.Join(chain, " from "),
				"remove promotion from the file that gets new versions first")
			return true
		}
	}
	return false
}

func (l *linter) checkPromotion(p *catalog.Promotion, clusters []*catalog.Cluster) {
	never := func(why, remedy string) { l.add(Error, "promotion", p.Place, "promotion can never fire: "+why, remedy) }
	var early []*catalog.Cluster
	var withoutReports []string
	for _, cluster := range clusters {
		if p.IsEarly(cluster) {
			early = append(early, cluster)
			if cluster.Reports == nil {
				withoutReports = append(withoutReports, cluster.Name)
			}
		}
	}
	entries, err := l.repository.EntriesOf(p.File)
	switch l.addError(Error, "file", p.Place, err); {
	case err != nil:
	case len(early) == 0:
		never(fmt.Sprintf("no cluster extends %s without extending this file too", p.From),
			"set from to a file that the early clusters extend")
	case len(withoutReports) > p.MaxSilent || len(withoutReports) == len(early):
		never(fmt.Sprintf("%d of the %d early clusters have no reports, such as %s", len(withoutReports), len(early), withoutReports[0]),
			"add reports to "+p.From+", or to their own files")
	default:
		var stuck []Finding
		for _, entry := range entries {
			if why, remedy := whyNeverPromoted(p, entry, early); why != "" {
				at := entry.Place("version")
				stuck = append(stuck, Finding{
					File: at.File, Line: at.Line, Message: entry.Name + " is never promoted: " + why, Remedy: remedy,
				})
			}
		}
		for _, f := range stuck {
			l.add(Warning, "promotion", catalog.Place{File: f.File, Line: f.Line}, f.Message, f.Remedy)
		}
		l.checkKeys(p, early)
		l.checkKeep(p, clusters)
		if len(stuck) == len(entries) && !p.Carry {
			never("this file has no version that it could raise",
				"list a product that the early clusters run, with a version of its own")
		}
	}
}

func whyNeverPromoted(p *catalog.Promotion, entry *catalog.Entry, early []*catalog.Cluster) (why, remedy string) {
	runs := func(c *catalog.Cluster) bool {
		return c.Reports != nil && len(catalog.Counterparts(c.Entries, entry)) > 0
	}
	switch _, err := version.Parse(entry.Spec.Version); {
	case entry.Err != nil, entry.Spec.Absent:
		return "", ""
	case entry.Place("version").File == p.From:
		return p.File + " inherits this version, and so gets each new one at once", "give it a version of its own there"
	case err != nil:
		return "its version in " + p.File + " is not one release", "name the release that runs now"
	case !slices.ContainsFunc(early, runs):
		return "no early cluster that reports has " + entry.Spec.Product, "add it to " + p.From + ", or raise its version by hand"
	}
	return "", ""
}

// checkKeys finds the early clusters whose reports cannot count, and those that could speak for each other.
func (l *linter) checkKeys(p *catalog.Promotion, early []*catalog.Cluster) {
	var untrusted []string
	holders := map[string]string{}
	for _, c := range early {
		if c.Reports == nil {
			continue
		}
		if c.Reports.PublicKey == "" {
			untrusted = append(untrusted, c.Name)
			continue
		}
		key := strings.Fields(c.Reports.PublicKey)[1] // It has been checked.
		if other, isShared := holders[key]; isShared {
			l.add(Warning, "promotion", p.Place, "early clusters have the same publicKey as "+other+", so each can speak for the others",
				"give each its own key, in its own file")
		} else {
			holders[key] = c.Name
		}
	}
	if len(untrusted) > 0 {
		l.add(Warning, "promotion", p.Place, "promote counts no report from "+terminal.Some(untrusted, 3)+", for lack of reports.publicKey",
			"once they have reported, run: hopwise trust --all")
	}
}

// checkKeep finds a kept value, variable or item that no entry has. If it is misspelt, carry would overwrite the real one.
func (l *linter) checkKeep(p *catalog.Promotion, clusters []*catalog.Cluster) {
	index := content.NewIndex(l.repository)
	for _, path := range p.Keep {
		says := func(e *catalog.Entry) bool { return index.Entry(e).Says(path) }
		uses := func(c *catalog.Cluster) bool {
			return (p.IsEarly(c) || p.IsLater(c)) && slices.ContainsFunc(c.Entries, says)
		}
		if strings.Contains(path, ".") && !slices.ContainsFunc(clusters, uses) {
			l.add(Warning, "promotion", p.Place, "keep has "+path+", which no entry of the two streams has", "correct it, or remove it")
		}
	}
}
