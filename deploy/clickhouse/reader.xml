<!--
  The user that "skilltail migrate" makes with its reader flag, for servers whose
  users are kept in files. Mount it in /etc/clickhouse-server/users.d on each.
-->
<clickhouse>
  <profiles>
    <skilltail_reader>
      <readonly>1</readonly>
      <max_execution_time>60</max_execution_time>
      <constraints>
        <max_execution_time><min>1</min><max>600</max><changeable_in_readonly/></max_execution_time>
      </constraints>
    </skilltail_reader>
  </profiles>
  <users>
    <grafana>
      <password_sha256_hex from_env="CLICKHOUSE_READER_SHA256"/>
      <networks><ip>::/0</ip></networks>
      <profile>skilltail_reader</profile>
      <grants><query>GRANT SELECT ON skilltail.*</query></grants>
    </grafana>
  </users>
</clickhouse>
