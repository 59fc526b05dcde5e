package catalog

import (
	"io/fs"
	"path"
	"regexp"
	"strings"

	"hopwise.dev/hopwise/pkg/api"
)

// VersionMark matches {{ .Version }}, which stands for the version in an upstream's source.
var VersionMark = regexp.MustCompile(`\{\{-?\s*\.Version\s*-?\}\}`)

func (f field) checkUpstream(u api.Upstream) {
	f.key("versions").checkOptionalRange(u.Versions)
	f.key("minimumAge").checkDuration(string(u.MinimumAge))
	if len(u.Sources) == 0 {
		f.key("sources").fail("upstream has no sources; " +
			"add one, as in sources: [{url: https://git.example.com/shop.git, paths: [deploy]}]")
	}
	for i, source := range u.Sources {
		f.key("sources").item(i).checkSource(source)
		if i == 0 && source.Ref != "" && !strings.Contains(source.Ref+source.URL+strings.Join(source.Paths, ""), "{{") {
			f.key("sources").item(0).key("ref").fail(`ref %s would give every version the same files; `+
				`remove it, or write the tags' form, as in "v{{ .Version }}"`, quote(source.Ref))
		}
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
