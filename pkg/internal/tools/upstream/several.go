package upstream

import (
	"cmp"
	"context"
	"path"
	"strings"

	"sigs.k8s.io/yaml"

	"hopwise.dev/hopwise/pkg/internal/model/parallel"
)

// placed is one source of a release.
type placed struct {
	Request
	// into is the subfolder of the release that gets the source, or "".
	into string
}

// downloadAll fetches sources side by side, into one draft.
func downloadAll(ctx context.Context, parts []placed) (*Draft, error) {
	drafts, err := parallel.Map(ctx, len(parts), parts, func(ctx context.Context, p placed) (*Draft, error) {
		return download(ctx, p.Request)
	})
	if err != nil {
		return nil, err
	}
	for i, d := range drafts {
		into := path.Clean(parts[i].into)
		if into == "." && len(parts) > 1 && d.shape() == chartShape { // A chart's folder can hold nothing else.
			into = d.chartName()
			d.note("The chart is in %s/. Make that a component in release.yaml.", into)
		}
		if into != "." {
			d.move(".", into)
			d.Origin.Into = into
		}
		if i == 0 {
			continue
		}
		if err := drafts[0].merge(d); err != nil {
			return nil, err
		}
		drafts[0].Origin.More = append(drafts[0].Origin.More, d.Origin)
	}
	return drafts[0], nil
}

func (d *Draft) chartName() string {
	return cmp.Or(strings.Trim(unsafeInName.ReplaceAllString(nameOfChart(d.files[chartFile]), "-"), "."), "chart")
}

func nameOfChart(chartYAML []byte) string {
	var metadata struct{ Name string }
	_ = yaml.Unmarshal(chartYAML, &metadata) // Rendering says what is wrong with it.
	return metadata.Name
}
