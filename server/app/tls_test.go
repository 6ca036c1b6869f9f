package app_test

import (
	"bytes"
	"log/slog"
	"os"
	"testing"
	"time"

	"stopgate/server/app"
	"stopgate/server/app/apptest"
)

func TestARenewedCertificateIsServedAndAHalfWrittenOneIsNot(t *testing.T) {
	dir, now := t.TempDir(), apptest.Now
	apptest.WriteCertificate(t, dir)
	files := app.Certificate{CertFile: dir + "/cert.pem", KeyFile: dir + "/key.pem", Log: slog.New(slog.DiscardHandler), Now: func() time.Time { return now }}
	config, err := files.TLSConfig()
	if err != nil {
		t.Fatal(err)
	}
	aMinuteLater := func() []byte {
		now = now.Add(time.Minute)
		served, err := config.GetCertificate(nil)
		if err != nil {
			t.Fatal(err)
		}
		return served.Certificate[0]
	}
	first := aMinuteLater()
	if err := os.Truncate(files.KeyFile, 40); err != nil {
		t.Fatal(err)
	}
	if !bytes.Equal(aMinuteLater(), first) {
		t.Error("a torn key changed the certificate")
	}
	apptest.WriteCertificate(t, dir)
	if bytes.Equal(aMinuteLater(), first) {
		t.Error("the renewed certificate is not served")
	}
}
