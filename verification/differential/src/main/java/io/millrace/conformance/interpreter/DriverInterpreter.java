package io.millrace.conformance.interpreter;

import io.millrace.conformance.scenario.Interpreter;
import io.millrace.conformance.scenario.Scenario;
import io.millrace.conformance.scenario.Trace;
import java.nio.file.Path;
import java.util.Map;

/** The way into this package from outside its class loader. */
public final class DriverInterpreter implements Interpreter {
    @Override
    public Trace run(Scenario scenario, Map<String, String> settings, Path directory) {
        return new DriverRun(scenario, settings, directory).run();
    }
}
