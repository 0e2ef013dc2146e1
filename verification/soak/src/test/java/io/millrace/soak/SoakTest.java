package io.millrace.soak;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

class SoakTest {
    @Test
    @EnabledOnOs(OS.LINUX)
    void nothingIsLostOrDoubledUnderEachKindOfFault(@TempDir(cleanup = CleanupMode.ON_SUCCESS) Path logs)
            throws Exception {
        long seed = 1;
        List<Fault> plan = Fault.plan(seed, Fault.Kind.values().length, List.of(Fault.Kind.values()));
        assertThat(plan).extracting(Fault::kind).containsExactlyInAnyOrder(Fault.Kind.values());

        Soak.Outcome outcome = Soak.run(Guarantee.EXACTLY_ONCE_V2, 1, seed, plan, logs);

        assertThat(outcome.events()).isGreaterThan(Event.CUSTOMERS);
        assertThat(outcome.repeatedUpdates()).isZero();
        assertThat(ProcessHandle.current().children()).isEmpty();
    }
}
