package recipe

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"

	"hopwise.dev/hopwise/pkg/internal/model/terminal"
	"hopwise.dev/hopwise/pkg/internal/model/version"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
	"hopwise.dev/hopwise/pkg/internal/repo/overlay"
	"hopwise.dev/hopwise/pkg/internal/tools/review/offline"
	"hopwise.dev/hopwise/pkg/internal/tools/rulemerge"
	"hopwise.dev/hopwise/pkg/internal/tools/upstream"
)

// Request says which recipe to write.
type Request struct {
	// Root is the repository's folder.
	Root   string
	Recipe string
	// Chart chooses a chart to follow, for a product that has no release yet.
	Chart string
	// Replace takes the recipe in place of the product's rules, and not merged with them.
	Replace bool
	Hopwise version.Version
}

// Written is a product that has got the recipe.
type Written struct {
	Product string
	// Chart is the chart that the recipe was fitted to, or "".
	Chart       string
	HasReleases bool
	// Conflicts are the settings in which the user's own were kept.
	Conflicts []rulemerge.Conflict
}

// Write gives the recipe to each product that it is for, or else to a new one. It writes all or nothing.
func Write(ctx context.Context, r Request) ([]Written, error) {
	if !slices.Contains(Names(), r.Recipe) {
		return nil, fmt.Errorf("there is no recipe %q\n  %s", terminal.Line(r.Recipe), catalog.Suggest(r.Recipe, Names()))
	}
	files := os.DirFS(r.Root)
	products, err := r.products(catalog.Open(files))
	if err != nil {
		return nil, err
	}
	var all []Written
	edits := map[string][]byte{}
	for _, product := range products {
		source, merged, err := r.merge(files, product)
		if err == nil {
			err = offline.StillRenders(ctx, files, overlay.New(files).Apply(merged.Edits), product.Name, offline.WithAllObjects)
		}
		if err != nil {
			return nil, fmt.Errorf("the recipe does not fit releases/%s: %w", product.Name, r.withLayout(err))
		}
		maps.Copy(edits, merged.Edits)
		all = append(all, Written{product.Name, source.Chart, len(product.Releases) > 0, merged.Conflicts})
	}
	return all, upstream.Write(ctx, r.Root, nil, edits)
}

// products returns the products that the recipe is for. Import names a product after its chart.
func (r Request) products(repository *catalog.Repository) (products []*catalog.Product, err error) {
	names, err := repository.ProductNames()
	for _, name := range names {
		product, fault := repository.Product(name)
		if fault != nil && name == r.Recipe {
			return nil, fault
		} else if fault == nil && For(repository.Files(), product) == r.Recipe {
			products = append(products, product)
		}
	}
	if len(products) == 0 {
		products = append(products, &catalog.Product{Name: r.Recipe})
	}
	return products, err
}

func (r Request) merge(files fs.FS, product *catalog.Product) (source rulemerge.Source, merged rulemerge.Result, err error) {
	if source, err = rulemerge.SourceOf(files, product.Name); err == nil && (source.Recipe != r.Recipe || r.Chart != "") {
		source, err = fit(files, product, rulemerge.Source{Recipe: r.Recipe, Chart: r.Chart})
	}
	if err == nil && source.Hopwise.Compare(r.Hopwise) > 0 {
		err = fmt.Errorf("it has the recipe of Hopwise %s, and this is %s\n  use the newer Hopwise", source.Hopwise, r.Hopwise)
	}
	if err != nil {
		return source, merged, err
	}
	source.Hopwise = r.Hopwise
	published, err := publish(source)
	if err != nil {
		return source, merged, err
	}
	if r.Replace {
		merged, err = rulemerge.Replace(files, product.Name, published)
	} else if merged, err = rulemerge.Merge(files, product.Name, published); err == nil {
		err = merged.Refusal("take the recipe whole with: hopwise recipe " + r.Recipe + " --replace, and then make your edits again")
	}
	return source, merged, err
}

// withLayout adds to an error of rendering how the recipe wants a release laid out.
func (r Request) withLayout(err error) error {
	if _, isRegression := errors.AsType[offline.RegressionError](err); !isRegression {
		return err
	}
	var parts []string
	for _, s := range fetchedBy(upstreamOf(productFile(r.Recipe))) {
		switch {
		case s.Into != "":
			parts = append(parts, s.Into+"/")
		case len(s.Paths) == 0:
			parts = append(parts, cmp.Or(s.Chart, path.Base(s.URL)))
		default:
			for _, name := range s.Paths {
				parts = append(parts, path.Base(name))
			}
		}
	}
	return fmt.Errorf("%w\n  it is for a release that is one of the charts %q, or is made of the upstream's %q: "+
		"arrange yours so, with your own objects under the entry's components", err, Charts(r.Recipe), parts)
}
