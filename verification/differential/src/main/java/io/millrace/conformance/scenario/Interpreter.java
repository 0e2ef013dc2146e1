package io.millrace.conformance.scenario;

import java.nio.file.Path;
import java.util.Map;

/** Runs scenarios on one engine. This is the only type through which an engine's class loader is called. */
public interface Interpreter {
    /** Runs the scenario with {@code settings} on top of its own, writing files only to the empty {@code directory}. */
    Trace run(Scenario scenario, Map<String, String> settings, Path directory);
}
