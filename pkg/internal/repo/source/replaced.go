package source

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/pktline"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp/sideband"
)

// fetchReplaced asks for commits in version 2 of git's protocol, which go-git lacks. In the older protocol, an HTTP
// server refuses the whole request if any branch was replaced since it was listed, and in a large fleet that always
// happens. The format is in git's manual, under gitprotocol-v2.
func (s *httpServer) fetchReplaced(ctx context.Context, c Credentials, commits []plumbing.Hash) (*spool, error) {
	var body bytes.Buffer
	line := func(text string) { fmt.Fprintf(&body, "%04x%s\n", len(text)+5, text) }
	line("command=fetch")
	body.WriteString("0001")
	for _, commit := range commits {
		line("want " + commit.String())
	}
	for _, argument := range []string{"ofs-delta", "no-progress", "deepen 1", "done"} {
		line(argument)
	}
	body.WriteString("0000")
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, s.endpoint.String()+"/git-upload-pack", &body)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/x-git-upload-pack-request")
	request.Header.Set("Git-Protocol", "version=2")
	if auth := c.httpAuth(); auth != nil {
		auth.SetAuth(request)
	}
	client, err := s.client(c)
	if err != nil {
		return nil, err
	}
	client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	response, err := client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	for lines := pktline.NewScanner(response.Body); ; {
		more := lines.Scan()
		if string(lines.Bytes()) == "packfile\n" {
			return unpack(sideband.NewDemuxer(sideband.Sideband64k, response.Body), false)
		}
		// The scanner takes the 0001 between two sections for a fault, and can go on after it.
		if !more && !errors.Is(lines.Err(), pktline.ErrInvalidPktLen) {
			return nil, errCorrupt
		}
	}
}
