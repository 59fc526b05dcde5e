package importer

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"regexp"
	"strings"

	"hopwise.dev/hopwise/pkg/internal/tools/upstream"
)

// origin is where a release's chart can be fetched.
type origin struct {
	// request has no Source if the source is not known. missing then says why.
	request upstream.Request
	missing string
	// valuesFiles are the chart's files that the old tool lays over the chart's values.yaml.
	valuesFiles []string
	// needsFiles is set if the release's values cannot be known without the source's files.
	needsFiles bool
	// files are the source's files, once they are fetched.
	files map[string][]byte
}

var (
	// remoteAddress matches the address of a remote source. It leaves out folders and file://, as a cluster must not decide
	// what is read on this machine.
	remoteAddress = regexp.MustCompile(`^((git\+)?https?|oci|ssh)://|^[\w.-]+@[\w.-]+:`)
	notIndex      = regexp.MustCompile(`\.(tgz|tar\.gz|git)/?$|\.git//`)
)

func (im *importer) originOf(ctx context.Context, i *Imported) (o *origin, err error) {
	switch i.Tool {
	case Flux:
		o, err = im.fluxOrigin(ctx, i)
	case ArgoCD:
		o = argoOrigin(i)
	default:
		o = &origin{missing: "Helm does not record where a chart came from"}
	}
	if err != nil {
		return nil, err
	}
	if o.request.Source != "" && !remoteAddress.MatchString(o.request.Source) {
		o.request = upstream.Request{}
		o.missing = fmt.Sprintf("the source of %s is no URL", i.Reconciler.ID)
	}
	if im.Source != "" {
		o.request = im.givenSource(i)
	}
	o.request.Version = cmp.Or(o.request.Version, im.Version)
	o.request.PlainHTTP = o.request.PlainHTTP || im.PlainHTTP
	return o, nil
}

// givenSource returns the request for --source. It treats a web address as a chart repository, unless the address names
// an archive or a git repository.
func (im *importer) givenSource(i *Imported) upstream.Request {
	r := upstream.Request{Source: im.Source, Version: i.Version}
	address, err := url.Parse(im.Source)
	if err == nil && strings.HasPrefix(address.Scheme, "http") && !notIndex.MatchString(address.Path) {
		r.Chart = i.Chart
	}
	return r
}

// inRepository returns the request for a chart of a chart repository or of a registry.
func inRepository(address, chart, version string) upstream.Request {
	if strings.HasPrefix(address, "oci://") {
		return upstream.Request{Source: strings.TrimSuffix(address, "/") + "/" + chart, Version: version}
	}
	return upstream.Request{Source: address, Chart: chart, Version: version}
}

func inGit(address, ref, folder string) upstream.Request {
	if strings.HasPrefix(address, "http") {
		address = "git+" + address
	}
	return upstream.Request{Source: address, Ref: cmp.Or(ref, "HEAD"), Paths: []string{folder}}
}
