hint: dropped tables, emptied and reset databases
summary: Dropping or emptying tables and databases, with a client or with a framework's reset command.
default: true
action: ask
rules:
  - reason: this statement deletes or overwrites all the data of a table, a column or a database.
    stops: psql -c 'DROP TABLE orders'
    passes: psql -c 'DELETE FROM orders WHERE id = 7'
    guard:
      name: wipe-statement
      command:
        - "{psql,pgcli,mysql,mariadb,mycli,mysqlsh,sqlite3,sqlite,litecli,duckdb,usql,sqlcmd,sqlplus,snowsql,cqlsh}"
        - "{clickhouse,clickhouse-client,mongosh,mongo,redis-cli,valkey-cli,keydb-cli,cypher-shell,sqlite-utils}"
        - "{cockroach sql,bq query,snow sql,turso db shell,pscale shell,wrangler d1 execute,heroku pg:psql}"
        - "{prisma db execute,supabase db query,manage.py dbshell,rails dbconsole,rails db,aws rds-data}"
        - "{rails runner,rails console,manage.py shell,artisan tinker}"
      statement:
        - ^(begin )?drop (table|database|schema|keyspace|owned)\b
        - ^(begin )?truncate (?!\()
        - ^(begin )?delete from (?!.*?\b(where|limit)\b)
        - ^update \S+ (as )?(\w+ )?set (?!.*?\b(where|limit)\b)
        - \A(delete from|update) .*\bwhere (true|1 *= *1)\Z
        - \Awith .*\) *delete from (?!.*?\bwhere\b)
        - ^alter table .*\bdrop (?!constraint|default|not null|index|key|foreign|primary|check|identity|expression)
        - ^flush(all|db)( a?sync)?$
        - \.(dropDatabase|drop)\( *\)
        - \.(deleteMany|remove)\( *(\{ *\} *)?\)
        - ^match \(\w+\) detach delete
        - ^[\w:]+(\.all)?\.(delete|destroy)_all\b
        - \.objects\.all\(\)\.delete\(\)
        - ::truncate\(\)
      except:
        - "{sqlite3,duckdb} {:memory:,/tmp/*}"
      message: Limit it to the rows that you mean, or let the person confirm which database this is.

  - reason: this deletes a whole database, or all that it holds.
    stops: dropdb shop
    passes: createdb shop_trial
    guard:
      name: drop-database
      command:
        - "{dropdb,pg_dropcluster,pg_resetwal}"
        - "{mysqladmin,mariadb-admin} drop"
        - "{redis-cli,valkey-cli,keydb-cli} {flushall,flushdb}"
        - pg_restore {-c,--clean}
        - "{mongorestore,mongoimport} --drop"
        - heroku pg:{reset,backups:restore,copy}
        - "{turso db destroy,pscale database delete,influx bucket delete,bq rm}"
        - "{neon,neonctl} {projects,databases} delete"
        - atlas {clusters,cluster} delete
        - firebase {firestore:delete,firestore:databases:delete,database:remove}
        - etcdctl del --prefix
      except: [--help, --version, --dry-run, --dryRun, "pg_restore {-l,--list,-f,--file}"]
      message: Work in a new database with another name, or let the person confirm that this one can go.

  - reason: this drops the database's tables, with all their data.
    stops: npx prisma migrate reset --force
    passes: npx prisma migrate deploy
    guard:
      name: reset-database
      command:
        - prisma migrate reset
        - prisma db push {--force-reset,--accept-data-loss}
        - "{supabase db reset,supabase stop --no-backup}"
        - drizzle-kit {push,push:pg,push:mysql,push:sqlite} --force
        - "{npm run,pnpm run,yarn run,bun run,pnpm,yarn,bun} db:{reset,drop,wipe}"
        - artisan {migrate:fresh,migrate:refresh,migrate:reset,db:wipe}
        - "{rails,rake} * db:{drop,drop:*,reset,reset:*,purge,purge:*,truncate_all,migrate:reset,seed:replant}"
        - "{rails,rake} * db:{schema:load,structure:load}"
        - "{rails,rake} db:migrate VERSION=0"
        - "{manage.py,django-admin,django} {flush,reset_db,reset_schema,migrate * zero}"
        - "{alembic,flask db} downgrade base"
        - knex migrate:rollback --all
        - "{sequelize,sequelize-cli} {db:drop,db:migrate:undo:all,db:seed:undo:all}"
        - "{typeorm,typeorm-ts-node-commonjs,typeorm-ts-node-esm} schema:drop"
        - mikro-orm {migration:fresh,schema:fresh --run,schema:drop --run}
        - ace {migration:fresh,migration:refresh,migration:reset,db:wipe,db:truncate}
        - "{flyway * clean,mvn * flyway:clean,mvnw * flyway:clean,gradle * flywayClean,gradlew * flywayClean}"
        - "{liquibase drop-all,liquibase dropAll,mvn * liquibase:dropAll,mvnw * liquibase:dropAll}"
        - mix * {ecto.drop,ecto.reset,ash.reset,ecto.rollback --all}
        - "{dotnet ef,dotnet-ef} database {drop,update 0}"
        - goose * {reset,down-to 0}
        - "{dbmate drop,migrate drop,migrate down -all,atlas schema clean}"
        - "{sqlx,cargo sqlx,diesel} database {drop,reset}"
        - "{sea-orm-cli migrate fresh,sea-orm-cli migrate refresh,sea-orm-cli migrate reset}"
        - "{console,symfony console} {doctrine:database:drop,doctrine:schema:drop,d:d:d} {--force,-f}"
        - "{console,symfony console} doctrine:fixtures:load"
        - "{wp db reset,wp db drop,wp db clean,wp site empty,drush sql:drop,drush sql-drop,yii migrate/fresh}"
      except: [--help, --dry-run, --pretend, --plan, --sql, --append, --env=test*, "{rails,rake} * RAILS_ENV=test"]
      message: Apply the pending migrations instead, or let the person confirm that this database's data can go.
