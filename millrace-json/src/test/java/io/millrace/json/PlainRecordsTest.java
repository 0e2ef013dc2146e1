package io.millrace.json;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.annotation.JsonIgnore;
import io.millrace.support.JsonModule;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.junit.jupiter.api.Test;

class PlainRecordsTest {
    enum Tier {
        gold,
        SILVER
    }

    record Numbers(int small, Long large, double real, BigDecimal exact, BigInteger huge, boolean xFlag) {}

    record All(
            Numbers numbers, String text, Tier tier, UUID id, Instant at, LocalDate on, Duration span, Altering odd) {}

    /** Not the same after a round trip, and not after a second either. */
    record Altering(int reads, String name) {
        Altering {
            reads++;
        }

        @Override
        public String name() {
            return name + "!";
        }
    }

    record Ignoring(int kept, @JsonIgnore int lost) {}

    record Listing(List<Object> anything) {}

    record Getting(int count) {
        public int getCount() {
            return 0;
        }
    }

    record Chain(Chain next) {}

    @Test
    void theEngineIsGivenJustWhatWouldBeReadBack() {
        Serde<All> serde = Json.serde(All.class);
        var reread = JsonModule.rereaderOf(serde).orElseThrow();
        Random random = new Random(1);
        double[] edges = {-0.0, Double.NaN, Double.NEGATIVE_INFINITY, Double.MIN_VALUE};
        for (int i = 0; i < 2_000; i++) {
            Numbers numbers = new Numbers(
                    random.nextInt(),
                    i % 3 == 0 ? null : random.nextLong(),
                    i < edges.length ? edges[i] : Double.longBitsToDouble(random.nextLong()),
                    BigDecimal.valueOf(random.nextInt(1_000) * 100L, random.nextInt(-9, 9)),
                    new BigInteger(90, random),
                    random.nextBoolean());
            All value = new All(
                    i % 50 == 49 ? null : numbers,
                    new String(random.ints(i % 5, 0, 0x10000).toArray(), 0, i % 5),
                    Tier.values()[i % 2],
                    new UUID(random.nextLong(), random.nextLong()),
                    Instant.ofEpochSecond(random.nextLong() >> (10 + i % 40), random.nextInt(1_000_000_000)),
                    LocalDate.ofEpochDay(random.nextInt() >> i % 20),
                    Duration.ofNanos(random.nextLong()),
                    new Altering(i, "n"));
            assertThat(reread.apply(value))
                    .isEqualTo(serde.deserializer()
                            .deserialize("t", serde.serializer().serialize("t", value)));
        }
    }

    @Test
    void whatCannotBeProvedIsNotDeclared() {
        Serde<Numbers> plain = Json.serde(Numbers.class);
        assertThat(List.<Serde<?>>of(
                        Json.serde(Ignoring.class),
                        Json.serde(Listing.class),
                        Json.serde(Getting.class),
                        Json.serde(Chain.class),
                        Json.serde(StringBuilder.class),
                        Json.serde(Numbers.class, Json.mapper()),
                        Serdes.serdeFrom((topic, value) -> new byte[0], plain.deserializer())))
                .allMatch(serde -> JsonModule.rereaderOf(serde).isEmpty());
    }
}
