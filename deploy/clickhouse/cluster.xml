<!--
  For shards only: list your servers, and mount this file in config.d on each.
  With the shared secret a query runs on other shards as the user who sent it,
  so the reader stays a reader there.
-->
<clickhouse>
  <remote_servers>
    <skilltail>
      <secret from_env="CLICKHOUSE_CLUSTER_SECRET"/>
      <shard>
        <internal_replication>true</internal_replication>
        <replica><host>clickhouse-0</host><port>9000</port></replica>
      </shard>
      <shard>
        <internal_replication>true</internal_replication>
        <replica><host>clickhouse-1</host><port>9000</port></replica>
      </shard>
    </skilltail>
  </remote_servers>
</clickhouse>
