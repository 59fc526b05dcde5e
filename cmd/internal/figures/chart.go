package main

import (
	"bytes"
	"fmt"
	"html"

	"hopwise.dev/hopwise/test/bench"
)

// The measures of a panel, in pixels.
const (
	panelWidth, panelHeight = 400, 150
	labelWidth, longestBar  = 90, 240
	rowHeight               = 18
)

// chart has a panel of bars for each job and link. Each has a scale of its own.
func (all samples) chart() []byte {
	var svg bytes.Buffer
	width := panelWidth * len(links)
	height := panelHeight*len(jobs) + 10
	fmt.Fprintf(&svg, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" viewBox="0 0 %[1]d %[2]d" `+
		`font-family="sans-serif" font-size="12" fill="#222">`+"\n", width, height)
	svg.WriteString("<title>Wall time of each tool: shorter is better</title>\n" + `<rect width="100%" height="100%" fill="#fff"/>` + "\n")
	for row, job := range jobs {
		for column, link := range links {
			fmt.Fprintf(&svg, `<g transform="translate(%d %d)">`+"\n", column*panelWidth, row*panelHeight)
			all.panel(&svg, job, link)
			svg.WriteString("</g>\n")
		}
	}
	svg.WriteString("</svg>\n")
	return svg.Bytes()
}

func (all samples) panel(svg *bytes.Buffer, job, link string) {
	fmt.Fprintf(svg, `<text x="%d" y="26" font-weight="bold">%s, %s</text>`+"\n", labelWidth, html.EscapeString(job), link)
	var slowest float64
	for _, tool := range tools {
		slowest = max(slowest, all.median(job, link, tool).Seconds)
	}
	for i, tool := range tools {
		took := all.median(job, link, tool).Seconds
		y := 36 + i*rowHeight
		if took == 0 {
			continue
		}
		length := longestBar * took / slowest
		fmt.Fprintf(svg, `<text x="%d" y="%d" text-anchor="end">%s</text>`, labelWidth-6, y+11, html.EscapeString(tool))
		fmt.Fprintf(svg, `<rect x="%d" y="%d" width="%.1f" height="14" fill="%s"/>`, labelWidth, y, length, colour(tool))
		fmt.Fprintf(svg, `<text x="%.1f" y="%d">%s</text>`+"\n", labelWidth+length+5, y+11, seconds(took))
	}
}

func colour(tool string) string {
	switch tool {
	case bench.Hopwise:
		return "#1f6feb"
	case bench.Floor:
		return "#d0d7de"
	}
	return "#8c959f"
}
