package chart

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"helm.sh/helm/v4/pkg/chart/loader/archive"
	helm "helm.sh/helm/v4/pkg/chart/v2"
)

// A chart that is rendered for many clusters spends most of its time reading and writing the same YAML,
// such as its CRDs. With Input.Shared, the process remembers those results by their text.

// A text shorter than smallText is not worth remembering. Everything is forgotten once the total size of the texts
// would exceed maxRemembered.
const smallText, maxRemembered = 1 << 10, 16 << 20

type textKey struct{ job, text string }

var remembered struct {
	sync.Mutex
	results map[textKey]any
	bytes   int
}

// remember returns what work gave the last time for this job and text. The caller must not change it.
func remember[T any](job, text string, work func() (T, error)) (T, error) {
	if len(text) < smallText {
		return work()
	}
	return rememberSized(textKey{job, text}, work, func(T) int { return len(text) })
}

// rememberFiles saves the parent from reading and sending a chart again.
func rememberFiles(content string, read func() ([]*archive.BufferedFile, error)) ([]*archive.BufferedFile, error) {
	files, err := rememberContent("files", content, read, func(files []*archive.BufferedFile) (size int) {
		for _, f := range files {
			size += len(f.Data)
		}
		return size
	})
	copies := make([]*archive.BufferedFile, len(files))
	for i, f := range files {
		copies[i] = new(*f) // Helm's loader renames the files of subcharts.
	}
	return copies, err
}

// rememberContent is remember for work on a chart's files, of which content is a digest. It is "" for a chart that is not
// shared.
func rememberContent[T any](job, content string, work func() (T, error), sizeOf func(T) int) (T, error) {
	if content == "" {
		return work()
	}
	return rememberSized(textKey{job, content}, work, sizeOf)
}

func rememberSized[T any](key textKey, work func() (T, error), sizeOf func(T) int) (T, error) {
	remembered.Lock()
	known, found := remembered.results[key]
	remembered.Unlock()
	if found {
		return known.(T), nil
	}
	result, err := work()
	if err != nil {
		return result, err
	}
	size := sizeOf(result)
	if size > maxRemembered {
		return result, nil
	}
	remembered.Lock()
	defer remembered.Unlock()
	if remembered.results == nil || remembered.bytes+size > maxRemembered {
		remembered.results = map[textKey]any{}
		remembered.bytes = 0
	}
	key.text = strings.Clone(key.text) // It may be part of a much longer string.
	remembered.results[key] = result
	remembered.bytes += size
	return result, nil
}

// outputDigest returns a digest of everything that a chart's docs are parsed from.
func outputDigest(c *helm.Chart, outputs map[string]string) string {
	sum := sha256.New()
	for _, crd := range c.CRDObjects() {
		_, _ = fmt.Fprintf(sum, "%q %d %s", crd.Filename, len(crd.File.Data), crd.File.Data)
	}
	for _, name := range slices.Sorted(maps.Keys(outputs)) {
		if !isNotes(name) {
			_, _ = fmt.Fprintf(sum, "%q %d %s", name, len(outputs[name]), outputs[name])
		}
	}
	return hex.EncodeToString(sum.Sum(nil))
}
