package io.millrace.examples.flights;

import io.millrace.json.Json;
import java.time.Duration;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.Grouped;
import org.apache.kafka.streams.kstream.Joined;
import org.apache.kafka.streams.kstream.KGroupedStream;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.KTable;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.Produced;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.apache.kafka.streams.kstream.Windowed;
import org.apache.kafka.streams.kstream.WindowedSerdes;

/** Counts flights by airport, state and day. Flights are keyed by their destination, and airports by their code. */
public final class FlightsTopology {
    public record Flight(String origin, String destination, long departureMs, int delayMinutes) {}

    public record Airport(String name, String state) {}

    public record Departure(Flight flight, Airport airport) {}

    public record Traffic(String airportName, long flights, long delayMinutes) {
        Traffic add(Departure departure) {
            return new Traffic(
                    departure.airport().name(),
                    flights + 1,
                    delayMinutes + departure.flight().delayMinutes());
        }
    }

    private static final Duration DAY = Duration.ofDays(1);

    static final Serde<String> CODE = Serdes.String();
    static final Serde<Windowed<String>> CODE_AND_DAY =
            WindowedSerdes.timeWindowedSerdeFrom(String.class, DAY.toMillis());
    static final Serde<Flight> FLIGHT = Json.serde(Flight.class);
    static final Serde<Airport> AIRPORT = Json.serde(Airport.class);
    static final Serde<Departure> DEPARTURE = Json.serde(Departure.class);
    static final Serde<Traffic> TRAFFIC = Json.serde(Traffic.class);

    private FlightsTopology() {}

    /**
     * Every topic's name begins with {@code prefix}. Each partition of the flights must be in order of time, since the
     * windows have no grace. They need none for the repartitions, which mix fast partitions with slow ones.
     */
    public static Topology build(String prefix) {
        var builder = new StreamsBuilder();
        TimeWindows days = TimeWindows.ofSizeWithNoGrace(DAY);

        KTable<String, Airport> airports = builder.table(prefix + "airports", Consumed.with(CODE, AIRPORT));
        KStream<String, Departure> departures = builder.stream(prefix + "flights", Consumed.with(CODE, FLIGHT))
                .selectKey((destination, flight) -> flight.origin())
                .join(airports, Departure::new, Joined.with(CODE, FLIGHT, AIRPORT, "by-origin"));

        KGroupedStream<String, Departure> byOrigin = departures.groupByKey(Grouped.with(CODE, DEPARTURE));
        byOrigin.aggregate(
                        () -> new Traffic("", 0, 0),
                        (origin, departure, traffic) -> traffic.add(departure),
                        Materialized.with(CODE, TRAFFIC))
                .toStream()
                .to(prefix + "origins", Produced.with(CODE, TRAFFIC));
        byOrigin.windowedBy(days)
                .count()
                .toStream()
                .to(prefix + "origin-days", Produced.with(CODE_AND_DAY, Serdes.Long()));

        KGroupedStream<String, Departure> byState = departures.groupBy(
                (origin, departure) -> departure.airport().state(), Grouped.with("by-state", CODE, DEPARTURE));
        byState.count().toStream().to(prefix + "states", Produced.with(CODE, Serdes.Long()));
        byState.windowedBy(days)
                .count()
                .toStream()
                .to(prefix + "state-days", Produced.with(CODE_AND_DAY, Serdes.Long()));

        return builder.build();
    }
}
