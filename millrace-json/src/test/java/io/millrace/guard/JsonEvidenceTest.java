package io.millrace.guard;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.annotation.JsonAlias;
import com.fasterxml.jackson.core.type.TypeReference;
import io.millrace.json.Json;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.serialization.Serde;
import org.junit.jupiter.api.Test;

/** Holds the module to what the engine's guard expects of it. */
class JsonEvidenceTest {
    record Order(String id, int count) {}

    record Purchase(String id, String note) {}

    record Aliased(@JsonAlias("id") String number) {}

    record Retyped(int id) {}

    record Customer(String name) {}

    private static Encoding encoding(Serde<?> serde) {
        return Encoding.of(serde.deserializer());
    }

    private static boolean misreadsAnOrder(Class<?> type) {
        Serde<Order> earlier = Json.serde(Order.class);
        ReadingTrial trial = new ReadingTrial(Json.serde(type).deserializer(), encoding(earlier), true);
        trial.offer("log", new RecordHeaders(), earlier.serializer().serialize("log", new Order("a", 1)));
        return trial.hasFailed();
    }

    @Test
    void theTypeIsPartOfTheEncoding() {
        assertThat(encoding(Json.serde(Order.class)))
                .isEqualTo(encoding(Json.serde(Order.class, Json.mapper())))
                .isNotEqualTo(encoding(Json.serde(Customer.class)));
        assertThat(encoding(Json.serde(new TypeReference<List<Order>>() {})))
                .isNotEqualTo(encoding(Json.serde(new TypeReference<List<Customer>>() {})));
    }

    @Test
    void aTypeThatReadsSomeFieldFits() {
        assertThat(List.of(Purchase.class, Aliased.class, Map.class)).noneMatch(JsonEvidenceTest::misreadsAnOrder);
    }

    @Test
    void aTypeThatRejectsTheRowsOrIgnoresAllTheirFieldsDoesNot() {
        assertThat(List.of(Retyped.class, Customer.class, Long.class)).allMatch(JsonEvidenceTest::misreadsAnOrder);
    }
}
