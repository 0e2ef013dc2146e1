package io.millrace.metrics;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.kafka.common.MetricName;
import org.apache.kafka.common.metrics.Gauge;
import org.apache.kafka.common.metrics.Measurable;
import org.apache.kafka.common.metrics.MetricValueProvider;
import org.jspecify.annotations.Nullable;

/**
 * Metrics that appear and disappear together. They outlive their registration, because stores that pass to another
 * thread are shown again under its name. Used by one thread at a time.
 */
final class MetricSet {
    /** A group and the tags that tell its members apart. */
    record Place(String group, Map<String, String> tags) {
        Place with(String otherGroup, String tag, String value) {
            Map<String, String> more = new LinkedHashMap<>(tags);
            more.put(tag, value);
            return new Place(otherGroup, more);
        }
    }

    private record Slot(Place place, Meter meter) {}

    private final MetricsRegistry registry;
    private final Map<MetricName, MetricValueProvider<?>> values = new LinkedHashMap<>();
    private final Map<Slot, Tally> tallies = new HashMap<>();
    private final List<Tally> batched = new ArrayList<>();
    /** Null while it is hidden. */
    private @Nullable Map<String, String> ownerTags;

    MetricSet(MetricsRegistry registry) {
        this.registry = registry;
    }

    /** The tally for this meter and place, which {@link #publish} covers. */
    Tally tally(Place place, Meter meter) {
        return tallies.computeIfAbsent(new Slot(place, meter), slot -> {
            Tally tally = sharedTally(place, meter);
            if (tally.isOn()) {
                batched.add(tally);
            }
            return tally;
        });
    }

    /** A new tally that is published by each {@link Tally#record}. */
    Tally sharedTally(Place place, Meter meter) {
        Tally tally = new Tally(registry.records(meter.level()), registry.metrics.config());
        for (Meter.Reading reading : meter.readings()) {
            Measurable value = tally.measurable(reading.statistic());
            String statistic = reading.statistic().name().toLowerCase(Locale.ROOT);
            put(place, reading.name(), meter.subject() + ": " + statistic.replace('_', ' '), value);
        }
        return tally;
    }

    /** Any thread may call the supplier. */
    void gauge(Place place, String name, String description, Supplier<?> value) {
        Gauge<Object> gauge = (config, nowMs) -> value.get();
        put(place, name, description, gauge);
    }

    void put(Place place, String name, String description, MetricValueProvider<?> value) {
        MetricName key = new MetricName(name, place.group(), description, place.tags());
        values.put(key, value);
        register(key, value);
    }

    void remove(Place place) {
        List<MetricName> gone = values.keySet().stream()
                .filter(name ->
                        name.group().equals(place.group()) && name.tags().equals(place.tags()))
                .toList();
        gone.forEach(this::unregister);
        gone.forEach(values::remove);
    }

    /** Registers the metrics, with these tags before their own. */
    void show(Map<String, String> tags) {
        hide();
        ownerTags = tags;
        values.forEach(this::register);
    }

    boolean isShown() {
        return ownerTags != null;
    }

    void hide() {
        values.keySet().forEach(this::unregister);
        ownerTags = null;
    }

    void publish() {
        long nowMs = -1;
        for (int i = 0; i < batched.size(); i++) {
            Tally tally = batched.get(i);
            if (tally.hasNews()) {
                nowMs = nowMs < 0 ? registry.time.milliseconds() : nowMs;
                tally.publish(nowMs);
            }
        }
    }

    private void register(MetricName key, MetricValueProvider<?> value) {
        if (ownerTags != null) {
            MetricName name = owned(key, ownerTags);
            registry.metrics.removeMetric(name);
            registry.metrics.addMetric(name, value);
        }
    }

    private void unregister(MetricName key) {
        if (ownerTags != null) {
            registry.metrics.removeMetric(owned(key, ownerTags));
        }
    }

    private static MetricName owned(MetricName key, Map<String, String> ownerTags) {
        Map<String, String> tags = new LinkedHashMap<>(ownerTags);
        tags.putAll(key.tags());
        return new MetricName(key.name(), key.group(), key.description(), tags);
    }
}
