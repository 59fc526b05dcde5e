package catalog

import (
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"strings"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/model/version"
)

// VersionMark matches {{ .Version }}, which stands for the version in an upstream's source.
var VersionMark = regexp.MustCompile(`\{\{-?\s*\.Version\s*-?\}\}`)

var minorVersion = regexp.MustCompile(`^(0|[1-9]\d{0,17})\.(0|[1-9]\d{0,17})$`)

// Knows reports whether the product's rules were written for a version, as far as upstream.knownUpTo says.
func (p *Product) Knows(v version.Version) bool {
	if p.Upstream == nil || p.Upstream.KnownUpTo == "" {
		return true
	}
	return v.UpToMinor(version.MustParse(p.Upstream.KnownUpTo + ".0"))
}

// BeyondRules says that the rules were not written for a version, with the remedy on a second line.
func (p *Product) BeyondRules(v version.Version) string {
	return fmt.Sprintf("%s is newer than the rules, which were written up to %s and may lack a stop or a migration\n"+
		"read its upgrade notes, add what they ask for, and raise knownUpTo in %s", v, p.Upstream.KnownUpTo, p.Place("upstream.knownUpTo"))
}

func (f field) checkUpstream(u api.Upstream) {
	f.key("versions").checkOptionalRange(u.Versions)
	f.key("minimumAge").checkDuration(string(u.MinimumAge))
	if u.KnownUpTo != "" && !minorVersion.MatchString(u.KnownUpTo) {
		f.key("knownUpTo").fail(`knownUpTo %s is not a minor version; write two numbers, such as "1.12"`, quote(u.KnownUpTo))
	}
	if u.Catalog != nil {
		f.key("sources").refuse(len(u.Sources) > 0, "beside catalog")
		f.key("catalog").checkCatalog(*u.Catalog)
	} else if len(u.Sources) == 0 {
		f.key("sources").fail("upstream has no sources; " +
			"add one, as in sources: [{url: https://git.example.com/shop.git, paths: [deploy]}]")
	}
	for i, source := range u.Sources {
		f.key("sources").item(i).checkSource(source)
		mayOnlyList := i == 0 && len(u.Sources) > 1
		f.key("sources").item(i).key("listOnly").refuse(source.ListOnly && !mayOnlyList, "but for the first of several sources")
		if i == 0 && source.Ref != "" && !strings.Contains(source.Ref+source.URL+strings.Join(source.Paths, ""), "{{") {
			f.key("sources").item(0).key("ref").fail(`ref %s would give every version the same files; `+
				`remove it, or write the tags' form, as in "v{{ .Version }}"`, quote(source.Ref))
		}
	}
}

func (f field) checkCatalog(c api.UpstreamCatalog) {
	f.key("url").present(c.URL)
	dir := path.Clean(strings.TrimLeft(c.Path, "/"))
	if c.Path != "" && (!fs.ValidPath(dir) || path.Base(path.Dir(dir)) != releasesDir) {
		f.key("path").fail("path %s is not a product's folder; write it as in releases/shop", quote(c.Path))
	}
}

func (f field) checkSource(s api.UpstreamSource) {
	f.key("url").present(s.URL)
	f.key("url").checkMarks(s.URL)
	f.key("ref").checkMarks(s.Ref)
	for i, name := range s.Paths {
		f.key("paths").item(i).checkMarks(name)
	}
	into := path.Clean(s.Into)
	isSubfolder := fs.ValidPath(into) && !strings.ContainsAny(into, `\{`)
	if s.Into != "" && !isSubfolder {
		f.key("into").fail("into %s is not a subfolder of the release; write a name such as operator", quote(s.Into))
	}
	if s.Chart != "" && strings.HasSuffix(s.URL, ".git") {
		f.key("chart").fail("chart is for a chart repository, and this is git; give the chart's folder under paths")
	}
	isRegistry := strings.HasPrefix(s.URL, "oci://")
	f.key("appVersion").refuse(s.AppVersion && s.Chart == "" && !isRegistry, "but for a chart")
	f.key("plainHTTP").refuse(s.PlainHTTP && !isRegistry, "but for an oci:// URL")
}

func (f field) checkMarks(text string) {
	if strings.Contains(VersionMark.ReplaceAllString(text, ""), "{{") {
		f.fail("%s may hold {{ .Version }}, and no other template; write the rest out", f.name)
	}
}
