package gitssh

import (
	"context"

	"github.com/go-git/go-git/v5/plumbing/protocol/packp"
	"github.com/go-git/go-git/v5/plumbing/transport"
)

// DialToPush is like Dial, but runs git-receive-pack.
func DialToPush(ctx context.Context, address Address, identity *Identity) (*Session, error) {
	return dial(ctx, address, identity, transport.ReceivePackServiceName)
}

// ReceivePack sends a push, and returns the server's report on it.
func (s *Session) ReceivePack(ctx context.Context, request *packp.ReferenceUpdateRequest) (*packp.ReportStatus, error) {
	defer context.AfterFunc(ctx, s.hangUp)()
	s.asked = true
	if err := request.Encode(s.in); err != nil {
		return nil, err
	}
	if err := s.in.Close(); err != nil {
		return nil, err
	}
	report := packp.NewReportStatus()
	if err := report.Decode(s.out); err != nil {
		return nil, err
	}
	return report, report.Error()
}
