package io.millrace.conformance.interpreter;

import io.millrace.conformance.scenario.Trace;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SortedMap;
import java.util.TreeMap;

/** Collects the trace of one run. Classes that the engine instantiates find it in their configuration. */
final class Journal {
    static final String CONFIG = "conformance.journal";

    private final List<Trace.Stage> stages = new ArrayList<>();
    private SortedMap<Trace.Channel, List<String>> lines = new TreeMap<>();
    private final Scratch scratch = new Scratch();
    private boolean inspecting;
    private int outputs;

    static Journal in(Map<String, ?> configs) {
        return (Journal)
                Objects.requireNonNull(configs.get(CONFIG), "The engine dropped a setting that it does not know");
    }

    void begin(String label) {
        lines = new TreeMap<>();
        stages.add(new Trace.Stage(label, lines));
    }

    void add(Trace.Kind kind, String channel, String line) {
        outputs += kind == Trace.Kind.OUTPUT || kind == Trace.Kind.REPARTITION ? 1 : 0;
        lines.computeIfAbsent(new Trace.Channel(kind, channel), unused -> new ArrayList<>())
                .add(line);
    }

    void observe(String observer, String line) {
        add(Trace.Kind.OBSERVATION, observer, line);
    }

    /** From now on stores are read from outside any record, where the headers that a serde is given are not defined. */
    void startInspecting() {
        inspecting = true;
    }

    boolean isInspecting() {
        return inspecting;
    }

    /** How many records went to topics other than changelogs. */
    int outputs() {
        return outputs;
    }

    /** The one that all serdes of the run share. */
    Scratch scratch() {
        return scratch;
    }

    List<Trace.Stage> stages() {
        return stages;
    }
}
