package io.millrace.examples.flights;

import static io.millrace.examples.flights.FlightsTopology.AIRPORT;
import static io.millrace.examples.flights.FlightsTopology.CODE;
import static io.millrace.examples.flights.FlightsTopology.CODE_AND_DAY;
import static io.millrace.examples.flights.FlightsTopology.FLIGHT;
import static io.millrace.examples.flights.FlightsTopology.TRAFFIC;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.examples.flights.FlightsTopology.Airport;
import io.millrace.examples.flights.FlightsTopology.Flight;
import io.millrace.examples.flights.FlightsTopology.Traffic;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.serialization.LongDeserializer;
import org.apache.kafka.streams.TopologyTestDriver;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class FlightsTopologyTest {
    private final Timetable timetable = new Timetable(
            List.of(
                    flight("OAK", "2001-03-31T00:00:00Z", 7),
                    flight("DAL", "2001-01-01T23:59:00Z", 10),
                    flight("DAL", "2001-01-02T00:00:00Z", -4),
                    flight("HOU", "2001-01-02T12:00:00Z", 0),
                    flight("DAL", "2001-01-02T23:59:00Z", 1)),
            Map.of(
                    "DAL", new Airport("Love Field", "TX"),
                    "HOU", new Airport("Hobby", "TX"),
                    "OAK", new Airport("Oakland", "CA"),
                    "BOS", new Airport("Logan", "MA")));
    private final TopologyTestDriver driver = new TopologyTestDriver(FlightsTopology.build(""));

    @BeforeEach
    void replay() {
        var airports = driver.createInputTopic("airports", CODE.serializer(), AIRPORT.serializer());
        var flights = driver.createInputTopic("flights", CODE.serializer(), FLIGHT.serializer());
        timetable.airports().forEach((code, airport) -> airports.pipeInput(code, airport, 0L));
        timetable
                .inOrderOfDeparture()
                .forEach(flight -> flights.pipeInput(flight.destination(), flight, flight.departureMs()));
    }

    @AfterEach
    void close() {
        driver.close();
    }

    @Test
    void totalsEachOriginUnderItsName() {
        assertThat(driver.createOutputTopic("origins", CODE.deserializer(), TRAFFIC.deserializer())
                        .readKeyValuesToMap())
                .isEqualTo(Map.of(
                        "DAL", new Traffic("Love Field", 3, 7),
                        "HOU", new Traffic("Hobby", 1, 0),
                        "OAK", new Traffic("Oakland", 1, 7)));
    }

    @Test
    void countsByStateThroughTheAirports() {
        assertThat(driver.createOutputTopic("states", CODE.deserializer(), new LongDeserializer())
                        .readKeyValuesToMap())
                .isEqualTo(Map.of("TX", 4L, "CA", 1L));
    }

    @Test
    void countsEveryFlightInItsUtcDay() {
        assertThat(days("origin-days"))
                .isEqualTo(Map.of("DAL 01-01", 1L, "DAL 01-02", 2L, "HOU 01-02", 1L, "OAK 03-31", 1L));
        assertThat(days("state-days")).isEqualTo(Map.of("TX 01-01", 1L, "TX 01-02", 3L, "CA 03-31", 1L));
    }

    private Map<String, Long> days(String topic) {
        var days = new HashMap<String, Long>();
        driver.createOutputTopic(topic, CODE_AND_DAY.deserializer(), new LongDeserializer())
                .readKeyValuesToMap()
                .forEach((key, count) -> days.put(
                        key.key() + " " + key.window().startTime().toString().substring(5, 10), count));
        return days;
    }

    private static Flight flight(String origin, String departure, int delayMinutes) {
        return new Flight(origin, "BOS", Instant.parse(departure).toEpochMilli(), delayMinutes);
    }
}
