package io.millrace.examples.flights;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.millrace.examples.support.Stage;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(300)
class FlightsDemoTest {
    /** The files of the vega-datasets project, where they have been put beside this one. */
    private static final Path DATA = Path.of(System.getProperty("flights.directory", "../../shared/data"));

    // The figures were computed from the two files without a stream engine.
    @Test
    void everyFlightOfAQuarterReachesItsDayThroughTwoRepartitions() {
        assumeTrue(Files.isDirectory(DATA), "flights.directory must name the directory with the flights.");
        Timetable timetable = Timetable.read(DATA.resolve("flights-20k.json"), DATA.resolve("airports.csv"));
        var out = new StringWriter();

        try (var stage = Stage.open("flights", null)) {
            new FlightsDemo(stage, new PrintWriter(out)).run(timetable);
        }

        assertThat(out.toString().lines())
                .contains(
                        "Flights: 20000",
                        "Origins: 220",
                        "Total delay: 154078 minutes",
                        "Origin-and-day windows: 6901, with 20000 flights",
                        "Largest origin-and-day window: 21 flights (DFW on 2001-03-09, ORD on 2001-03-09)",
                        "Origin states: 51",
                        "State-and-day windows: 3340, with 20000 flights",
                        "  TX    2400 flights");
    }
}
