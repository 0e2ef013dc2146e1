package io.millrace.time;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class StallsTest {
    private final TimeNode node = new TimeNode("counts", TimeNode.Role.OPERATOR, Timing.NONE);
    private final List<String> logged = new ArrayList<>();
    private final Stalls stalls = new Stalls(logged::add);

    private void observe(long laggardMs, long nowMs) {
        Laggard laggard = new Laggard(laggardMs, "orders-3");
        stalls.observe(
                Map.of(
                        node,
                        new Watermark(
                                laggard,
                                1_000,
                                1_000,
                                new Watermark.Hindsight(laggard, laggard, laggard, 1_000),
                                -1,
                                Held.NONE,
                                -1)),
                nowMs);
    }

    @Test
    void aPartitionIsNamedOnceItHasHeldTimeStillForAMinute() {
        observe(5, 0);
        observe(6, 50_000);
        observe(6, 100_000);
        assertThat(logged).isEmpty();
        observe(6, 111_000);
        observe(6, 200_000);
        assertThat(logged).singleElement().asString().contains("orders-3", "counts");
    }
}
