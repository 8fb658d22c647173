package server

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/headwater-bi/headwater/internal/app"
)

const probeTimeout = 5 * time.Second

func healthy(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	fmt.Fprintln(w, "ok")
}

// ready does not ask for data: an empty or stale store has pages that say so.
func (s *Server) ready(w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithTimeout(r.Context(), probeTimeout)
	defer cancel()
	if err := s.app.Ping(ctx); err != nil {
		s.options.Log.Error("the store does not answer", "error", err)
		http.Error(w, "the store does not answer", http.StatusServiceUnavailable)
		return
	}
	healthy(w, r)
}

type metrics struct {
	registry  *prometheus.Registry
	log       *slog.Logger
	requests  *prometheus.CounterVec
	durations *prometheus.HistogramVec
}

func newMetrics(a *app.App, options Options) *metrics {
	m := &metrics{
		registry: prometheus.NewRegistry(), log: options.Log,
		requests: prometheus.NewCounterVec(prometheus.CounterOpts{Name: "headwater_http_requests_total", Help: "Requests answered."}, []string{"route", "code"}),
		durations: prometheus.NewHistogramVec(prometheus.HistogramOpts{Name: "headwater_http_request_duration_seconds", Help: "Time taken to answer."},
			[]string{"route"}),
	}
	build := prometheus.NewGauge(prometheus.GaugeOpts{Name: "headwater_build_info", Help: "The version.", ConstLabels: prometheus.Labels{"version": options.Version}})
	build.Set(1)
	m.registry.MustRegister(m.requests, m.durations, build, storeMetrics{a, options.Log},
		collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	return m
}

func (m *metrics) handler() http.Handler {
	return promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{DisableCompression: true, ErrorLog: slog.NewLogLogger(m.log.Handler(), slog.LevelError)})
}

// count goes by pattern, since paths are without number.
func (m *metrics) count(pattern string, status int, took time.Duration) {
	pattern = cmp.Or(pattern, "other")
	m.requests.WithLabelValues(pattern, strconv.Itoa(status)).Inc()
	m.durations.WithLabelValues(pattern).Observe(took.Seconds())
}

// storeMetrics are read at each scrape, so that every replica reports the same.
type storeMetrics struct {
	app *app.App
	log *slog.Logger
}

// Describe sends nothing, which lets a metric be absent while its value is unknown.
func (storeMetrics) Describe(chan<- *prometheus.Desc) {}

func (m storeMetrics) Collect(out chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), probeTimeout)
	defer cancel()
	gauge := func(name, help string, value float64, labels prometheus.Labels) {
		out <- prometheus.MustNewConstMetric(prometheus.NewDesc("headwater_"+name, help, nil, labels), prometheus.GaugeValue, value)
	}
	clocks, badClocks := m.app.DataClocks(ctx)
	for stream, observed := range clocks {
		gauge("data_age_seconds", "Time since the newest data was observed.", time.Since(observed).Seconds(), prometheus.Labels{"stream": stream})
	}
	tasks, badTasks := m.app.Schedule(ctx)
	for _, t := range tasks {
		labels := prometheus.Labels{"task": t.Name}
		gauge("task_running", "Whether the task is running.", oneIf(t.Running), labels)
		gauge("task_failed", "Whether the task's last run failed, in whole or part.", oneIf(t.LastError != ""), labels)
		if !t.Succeeded.IsZero() {
			gauge("task_last_success_timestamp_seconds", "When the task last succeeded.", float64(time.Time(t.Succeeded).Unix()), labels)
		}
	}
	err := cmp.Or(badClocks, badTasks)
	if err != nil {
		m.log.Error("cannot read the store's metrics", "error", err)
	}
	gauge("store_up", "Whether the store could be read.", oneIf(err == nil), nil)
}

func oneIf(b bool) float64 {
	if b {
		return 1
	}
	return 0
}
