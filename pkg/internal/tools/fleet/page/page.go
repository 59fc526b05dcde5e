// Package page shows the state of clusters as one HTML file, which loads nothing from elsewhere.
package page

import (
	"bufio"
	"crypto/sha256"
	_ "embed" // For the assets.
	"encoding/base64"
	"html/template"
	"io"
	"sync"
	"time"

	"hopwise.dev/hopwise/pkg/internal/tools/fleet"
)

var (
	//go:embed page.html.tmpl
	layout string
	//go:embed page.css
	style string
	//go:embed filter.js
	filterScript string
	//go:embed refresh.js
	refreshScript string
	//go:embed page.js
	pageScript string
	script     = filterScript + refreshScript + pageScript

	parsed = sync.OnceValue(func() *template.Template { return template.Must(template.New("page").Parse(layout)) })
)

// Content is what a page shows.
type Content struct {
	fleet.Fleet
	Time time.Time
	// Live is set if the clusters were asked directly. Their names are then the names of kubeconfig contexts.
	Live bool
	// Narrowing has the arguments that select only some clusters or products, or is empty.
	Narrowing string
	Streams   []fleet.Stream
	// StreamsFault says why it is not known what would be promoted.
	StreamsFault string

	served bool
	// fault says why a server shows this content, and no newer one.
	fault string
}

// Write writes the page.
func Write(w io.Writer, content Content) error {
	buffered := bufio.NewWriter(w)
	err := parsed().Execute(buffered, struct {
		view
		Policy string
		Style  template.CSS
		Script template.JS
	}{newView(content), policy(), template.CSS(style), template.JS(script)})
	if err != nil {
		return err
	}
	return buffered.Flush()
}

// policy returns the Content-Security-Policy. It lets a browser run the page's own script and style, and nothing that
// might slip past the escaping.
func policy() string {
	hash := func(text string) string {
		sum := sha256.Sum256([]byte(text))
		return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
	}
	return "default-src 'none'; base-uri 'none'; form-action 'none'; connect-src 'self'; img-src data:; " +
		"style-src " + hash(style) + "; script-src " + hash(script)
}
