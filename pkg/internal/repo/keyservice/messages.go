package keyservice

import (
	"google.golang.org/protobuf/encoding/protowire"

	"hopwise.dev/hopwise/pkg/internal/repo/sops"
)

// The numbers in this file are those of keyservice/keyservice.proto in SOPS.

// plaintextField is the only field of DecryptResponse.
const plaintextField = 1

// message is an encoded protocol buffer.
type message []byte

// with appends a field that holds a text, or another message.
func (m message) with(number protowire.Number, value []byte) message {
	return protowire.AppendBytes(protowire.AppendTag(m, number, protowire.BytesType), value)
}

// texts returns a message whose fields are texts, numbered from 1.
func texts(values ...string) (m message) {
	for i, value := range values {
		m = m.with(protowire.Number(i+1), []byte(value))
	}
	return m
}

func decryptRequest(key sops.WrappedKey) message {
	return message{}.with(1, masterKey(key)).with(2, []byte(key.Encrypted))
}

func masterKey(key sops.WrappedKey) message {
	var m message
	switch {
	case key.AWSARN != "":
		aws := texts(key.AWSARN, key.AWSRole)
		for name, value := range key.AWSContext {
			aws = aws.with(3, texts(name, value))
		}
		return m.with(1, aws.with(4, []byte(key.AWSProfile)))
	case key.Fingerprint != "":
		return m.with(2, texts(key.Fingerprint))
	case key.GCPResource != "":
		return m.with(3, texts(key.GCPResource))
	case key.AzureVault != "":
		return m.with(4, texts(key.AzureVault, key.AzureName, key.AzureVersion))
	case key.VaultAddress != "":
		return m.with(5, texts(key.VaultAddress, key.VaultEngine, key.VaultKey))
	case key.HuaweiKey != "":
		return m.with(7, texts(key.HuaweiKey))
	}
	return m.with(6, texts(key.Recipient))
}
