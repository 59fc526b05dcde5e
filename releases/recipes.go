// Package releases holds the recipes: for each of some real products, a product.yaml with its upgrade rules, any files
// that those name, and in charts/ what differs where the product is run from a chart.
package releases

import "embed"

// Files has a folder for each product. The recipes are those that have an upstream.
//
//go:embed */*
var Files embed.FS
