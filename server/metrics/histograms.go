package metrics

import (
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"stopgate/server/store"
)

func histograms(stored totals) samples {
	return samples{
		histogram("stopgate_hook_duration_seconds", "Time that the hook took to decide, on developers' machines.", store.HookLatency, stored),
		histogram("stopgate_ingest_lag_seconds", "Time from an event to its arrival at the server.", store.IngestLag, stored),
	}
}

func histogram(name, help string, h store.Histogram, stored totals) prometheus.Metric {
	byLabel := map[string]float64{}
	for _, t := range stored.byMetric[h.Metric] {
		byLabel[label(t)] += t.value
	}
	perSecond := float64(time.Second / h.Unit)
	buckets := map[float64]uint64{}
	var count uint64
	for _, bound := range h.Bounds {
		count += uint64(byLabel[strconv.FormatInt(bound, 10)])
		buckets[float64(bound)/perSecond] = count
	}
	count += uint64(byLabel[store.LabelOverflow])
	return prometheus.MustNewConstHistogram(prometheus.NewDesc(name, help, nil, nil), count, byLabel[store.LabelSum]/perSecond, buckets)
}
