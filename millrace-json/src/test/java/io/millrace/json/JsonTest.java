package io.millrace.json;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import io.millrace.support.SerdeArrays;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.time.ZonedDateTime;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import org.apache.kafka.common.errors.SerializationException;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.TopologyTestDriver;
import org.apache.kafka.streams.kstream.Materialized;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JsonTest {
    record Line(String itemName, int count) {
        Line {
            if (count < 0) {
                throw new IllegalArgumentException(itemName);
            }
        }
    }

    record Basket(List<Line> lines, Map<String, Integer> stock, Instant at) {}

    record Times(Instant instant, LocalDate day, OffsetDateTime offset, ZonedDateTime zoned, Optional<Duration> span) {}

    @JsonTypeInfo(use = JsonTypeInfo.Id.NAME)
    @JsonSubTypes(@JsonSubTypes.Type(value = Paid.class, name = "paid"))
    interface Event {}

    record Paid(BigDecimal amount) implements Event {}

    @JsonTypeInfo(use = JsonTypeInfo.Id.NAME)
    @JsonSubTypes({@JsonSubTypes.Type(value = Done.class, name = "done"), @JsonSubTypes.Type(Refused.class)})
    interface Outcome<T> {}

    record Done<T>(T value) implements Outcome<T> {}

    record Refused(String reason) implements Outcome<Event> {}

    record Unwritable(String text) {
        @Override
        public String text() {
            throw new IllegalStateException(text);
        }
    }

    public static final class LineSerde extends JsonSerde<Line> {}

    static final class OpenSerde<T> extends JsonSerde<T> {}

    private static <T> T read(Serde<T> serde, String json) {
        return serde.deserializer().deserialize("t", json.getBytes(UTF_8));
    }

    private static <T> String write(Serde<T> serde, T value) {
        return new String(serde.serializer().serialize("t", value), UTF_8);
    }

    private static <T> void assertBothWays(Serde<T> serde, T value, String json) {
        assertThat(write(serde, value)).isEqualTo(json.replace('\'', '"'));
        assertThat(read(serde, json.replace('\'', '"'))).isEqualTo(value);
    }

    @Test
    void nullIsATombstone() {
        assertThat(Json.serde(Line.class).serializer().serialize("t", null)).isNull();
        assertThat(Json.serde(Line.class).deserializer().deserialize("t", null)).isNull();
    }

    @Test
    void unknownFieldsAreIgnored() {
        assertThat(read(Json.serde(Line.class), "{\"new\":[{}],\"itemName\":\"thé\",\"count\":2}"))
                .isEqualTo(new Line("thé", 2));
    }

    @Test
    void subtypesKeepTheirFieldsAloneAndInAGenericType() {
        Event paid = new Paid(new BigDecimal("19.90"));
        assertBothWays(Json.serde(Event.class), paid, "{'@type':'paid','amount':19.90}");
        assertBothWays(
                Json.serde(new TypeReference<List<Event>>() {}), List.of(paid), "[{'@type':'paid','amount':19.90}]");
    }

    @Test
    void timesKeepTheirOffsetsAndZones() {
        assertBothWays(
                Json.serde(Times.class),
                new Times(
                        Instant.parse("2001-01-31T18:05:00.000000001Z"),
                        LocalDate.of(2001, 1, 31),
                        OffsetDateTime.parse("2001-01-31T18:05:00+05:30"),
                        ZonedDateTime.parse("2001-01-31T18:05:00+01:00[Europe/Oslo]"),
                        Optional.of(Duration.ofSeconds(90))),
                "{'instant':'2001-01-31T18:05:00.000000001Z','day':'2001-01-31','offset':'2001-01-31T18:05:00+05:30',"
                        + "'zoned':'2001-01-31T18:05:00+01:00[Europe/Oslo]','span':'PT1M30S'}");
    }

    @Test
    void decimalsKeepEveryDigitWithoutADeclaredType() {
        String json = "{\"balance\":12345678901234.5678,\"price\":19.90}";
        Serde<JsonNode> trees = Json.serde(JsonNode.class);
        Serde<Object> objects = Json.serde(Object.class);
        assertThat(write(trees, read(trees, json))).isEqualTo(json);
        assertThat(write(objects, read(objects, json))).isEqualTo(json);
    }

    @Test
    void aMapperOfOnesOwnChangesNoOtherSerde() {
        var mapper = Json.mapper().setPropertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE);
        assertBothWays(Json.serde(Line.class, mapper), new Line("tea", 1), "{'item_name':'tea','count':1}");
        assertBothWays(Json.serde(Line.class), new Line("tea", 1), "{'itemName':'tea','count':1}");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "secret | JsonParseException",
                "'' | 0 bytes",
                "{} \"secret\" | MismatchedInputException",
                "{\"at\":\"secret\"} | at $.at",
                "{\"stock\":{\"secret\":\"secret\"}} | at $.stock.*",
                "{\"lines\":[{\"count\":1.5}]} | at $.lines[0].count",
                "{\"lines\":[{\"itemName\":\"secret\",\"count\":-1}]} | IllegalArgumentException"
            })
    void aFailureToReadSaysWhereAndQuotesNothing(String json, String hint) {
        assertThatThrownBy(() -> read(Json.serde(Basket.class), json))
                .isInstanceOf(SerializationException.class)
                .hasMessageContainingAll("Basket", hint)
                .hasMessageNotContaining("secret")
                .hasNoCause();
    }

    @Test
    void aFailureToWriteQuotesNothing() {
        assertThatThrownBy(() -> write(Json.serde(Unwritable.class), new Unwritable("secret")))
                .isInstanceOf(SerializationException.class)
                .hasMessageContainingAll("Unwritable", "$.text", "IllegalStateException")
                .hasMessageNotContaining("secret")
                .hasNoCause();
    }

    @Test
    void theEngineCopiesNoArrayForThem() {
        Serde<Line> serde = new LineSerde();
        assertThat(SerdeArrays.mayKeep(serde.serializer())).isFalse();
        assertThat(SerdeArrays.mayKeep(serde.deserializer())).isFalse();
        Line line = new Line("tea", 1);
        assertThat(serde.serializer().serialize("t", line))
                .isNotSameAs(serde.serializer().serialize("t", line));
    }

    @Test
    void aSubclassOfAGenericTypeKeepsTheTypeIdsOfItsValues() {
        Event paid = new Paid(BigDecimal.TEN);
        Serde<Outcome<Event>> outcomes = Json.serde(new TypeReference<Outcome<Event>>() {});
        assertComesBack(outcomes, new Done<>(paid));
        assertComesBack(outcomes, new Refused("no funds"));
        assertComesBack(Json.serde(new TypeReference<Outcome<List<Event>>>() {}), new Done<>(List.of(paid)));
        assertComesBack(Json.serde(new TypeReference<Map.Entry<String, Event>>() {}), Map.entry("a", paid));
    }

    private static <T> void assertComesBack(Serde<T> serde, T value) {
        assertThat(serde.deserializer().deserialize("t", serde.serializer().serialize("t", value)))
                .isEqualTo(value);
    }

    @Test
    void aSubclassServesAsTheDefaultSerde(@TempDir Path directory) {
        StreamsBuilder builder = new StreamsBuilder();
        builder.<String, Line>stream("lines")
                .groupByKey()
                .reduce((a, b) -> new Line(a.itemName(), a.count() + b.count()), Materialized.as("sums"));
        Properties settings = new Properties();
        settings.put("state.dir", directory.toString());
        settings.put("default.key.serde", Serdes.StringSerde.class);
        settings.put("default.value.serde", LineSerde.class);
        try (var driver = new TopologyTestDriver(builder.build(), settings)) {
            var lines = driver.createInputTopic("lines", new StringSerializer(), new StringSerializer());
            lines.pipeInput("a", "{\"itemName\":\"tea\",\"count\":2}");
            lines.pipeInput("a", "{\"itemName\":\"tea\",\"count\":3}");
            assertThat(driver.getKeyValueStore("sums").get("a")).isEqualTo(new Line("tea", 5));
        }
    }

    @Test
    void aSubclassMustNameItsType() {
        assertThatThrownBy(OpenSerde<Line>::new).hasMessageContaining("must name its type");
    }
}
