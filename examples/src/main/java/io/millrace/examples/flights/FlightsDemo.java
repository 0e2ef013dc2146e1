package io.millrace.examples.flights;

import static io.millrace.examples.flights.FlightsTopology.AIRPORT;
import static io.millrace.examples.flights.FlightsTopology.CODE;
import static io.millrace.examples.flights.FlightsTopology.CODE_AND_DAY;
import static io.millrace.examples.flights.FlightsTopology.FLIGHT;
import static io.millrace.examples.flights.FlightsTopology.TRAFFIC;
import static java.util.stream.Collectors.joining;

import io.millrace.examples.flights.FlightsTopology.Traffic;
import io.millrace.examples.support.Stage;
import java.io.PrintWriter;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.ToLongFunction;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.kstream.Windowed;

/** Replays a timetable through {@link FlightsTopology}, and prints what its output topics then hold. */
public final class FlightsDemo {
    private static final int SHOWN = 5;

    private final Stage stage;
    private final PrintWriter out;
    private final NavigableMap<String, Traffic> origins = new TreeMap<>();
    private final NavigableMap<String, Long> originDays = new TreeMap<>();
    private final NavigableMap<String, Long> states = new TreeMap<>();
    private final NavigableMap<String, Long> stateDays = new TreeMap<>();

    public FlightsDemo(Stage stage, PrintWriter out) {
        this.stage = stage;
        this.out = out;
    }

    public void run(Timetable timetable) {
        out.printf("Replaying flights through Kafka at %s.%n%n", stage.bootstrapServers());
        var airports = stage.input("airports", AIRPORT);
        var flights = stage.input("flights", FLIGHT);
        stage.output("origins", CODE, TRAFFIC, origins::put);
        stage.output("origin-days", CODE_AND_DAY, Serdes.Long(), (key, count) -> originDays.put(day(key), count));
        stage.output("states", CODE, Serdes.Long(), states::put);
        stage.output("state-days", CODE_AND_DAY, Serdes.Long(), (key, count) -> stateDays.put(day(key), count));

        // A task merges its inputs by timestamp, so airports from time zero are in the table before any flight.
        timetable.airports().forEach((code, airport) -> airports.send(code, airport, 0));
        timetable
                .inOrderOfDeparture()
                .forEach(flight -> flights.send(flight.destination(), flight, flight.departureMs()));
        stage.start(FlightsTopology.build(stage.prefix()));
        stage.finish();

        printOrigins();
        printStates();
    }

    private void printOrigins() {
        out.printf(
                "Flights: %d%n",
                origins.values().stream().mapToLong(Traffic::flights).sum());
        out.printf("Origins: %d%n", origins.size());
        out.printf(
                "Total delay: %d minutes%n",
                origins.values().stream().mapToLong(Traffic::delayMinutes).sum());
        out.printf("Origin-and-day windows: %s%n", summary(originDays));
        out.printf("Largest origin-and-day window: %s%n", largest(originDays));
        out.printf("%nBusiest airports:%n");
        for (Map.Entry<String, Traffic> origin : busiest(origins, Traffic::flights)) {
            Traffic traffic = origin.getValue();
            out.printf(
                    "  %s %6d flights %7d minutes of delay  %s%n",
                    origin.getKey(), traffic.flights(), traffic.delayMinutes(), traffic.airportName());
        }
    }

    private void printStates() {
        out.printf("%nOrigin states: %d%n", states.size());
        out.printf("State-and-day windows: %s%n", summary(stateDays));
        out.printf("%nBusiest states:%n");
        busiest(states, Long::longValue)
                .forEach(state -> out.printf("  %s %7d flights%n", state.getKey(), state.getValue()));
    }

    private static String summary(NavigableMap<String, Long> windows) {
        return "%d, with %d flights"
                .formatted(
                        windows.size(),
                        windows.values().stream().mapToLong(Long::longValue).sum());
    }

    private static String largest(NavigableMap<String, Long> windows) {
        long most = Collections.max(windows.values());
        List<String> tied = windows.entrySet().stream()
                .filter(window -> window.getValue() == most)
                .map(Map.Entry::getKey)
                .toList();
        String more = tied.size() > SHOWN ? " and " + (tied.size() - SHOWN) + " more" : "";
        return most + " flights (" + tied.stream().limit(SHOWN).collect(joining(", ")) + more + ")";
    }

    private static <V> List<Map.Entry<String, V>> busiest(NavigableMap<String, V> rows, ToLongFunction<V> flights) {
        return rows.entrySet().stream()
                .sorted(Map.Entry.comparingByValue(
                        Comparator.comparingLong(flights).reversed()))
                .limit(SHOWN)
                .toList();
    }

    private static String day(Windowed<String> key) {
        return key.key() + " on " + LocalDate.ofInstant(key.window().startTime(), ZoneOffset.UTC);
    }
}
